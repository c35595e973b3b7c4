# PIHOT by the paper's equations, with the authors' settings where the paper is silent.
model: pihot
seed: 0
epochs: 100

trainer:  # any argument of lightning.Trainer
  precision: bf16-mixed
  sync_batchnorm: true  # across GPUs; switch it off for several CPU processes

recipe:
  subset: full  # or annotated, or generated
  backbone:
    name: microsoft/resnet-50
    revision: 34c2154c194f829b11125337b98c8f5f9965ff19
  backbone_file: ""  # in its place, a ResNet with the MIT scene-parsing names
  network:
    input_size: [480, 640]
    variant: paper  # or authors
    up_to: idsi  # the ablation row: baseline, oi, ipi, spo or idsi
    width: 512
    attention_size: [15, 15]
    stages:
      dilation: 0.09375  # of the longer side: 60 of 640 pixels
      inpainter: lama  # or opencv
      depth_size: [384, 512]
  lama: hf://Carve/LaMa-ONNX/lama_fp32.onnx  # or the path of such a file
  augment:
    crop: null  # height and width; null for input_size
    focus: 0.0  # the chance of centring the crop near a contact
    zoom: 1.2
    turn: 0.5  # the chance of each of: quarter turns, upside down, transposed
    move: 0.75  # the chance of the next three
    shift: 0.2
    scale: 0.3
    degrees: 45
    effects: 1.0  # scales the chances of the warp and of every colour change
  by_contact: 0.0  # the share of an epoch that is drawn by the pictures' area of contact
  loss: binary  # for each class, summed; or softmax
  background_weight: 0.2
  part_weight: 0.0  # of a second loss, on the whole bodies in segments/
  label_stride: 8  # the losses read every so many pixels
  learn_from_inpainted: true  # false sends no gradient through the backbone's second pass
  batch_size: 4  # for each process; the paper has eight
  optimizer: adam  # or muon, which needs far fewer steps, but does not work with fsdp
  learning_rate: 1.0e-5
  weight_decay: 1.0e-4
  workers: 4
