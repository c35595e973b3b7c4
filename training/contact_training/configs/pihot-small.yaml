# Small, and quick enough to learn, for two CPU cores and rendered scenes.
base: pihot
epochs: 32
validate_every: 1000
trainer: {sync_batchnorm: false}
recipe:
  backbone:
    name: microsoft/resnet-18
    revision: 65a5785d9156231087c481e0c7dd33a5ff6f7e3e
  network:
    input_size: [240, 320]
    blocks: [2, 2, 2, 1]
    channels: [64, 128, 256, 256]  # the last is cut down: it is there for its reach
    bottleneck: false
    width: 128
    attention_size: [8, 8]
    stages: {dilation: 0.04, inpainter: opencv, depth_size: [192, 192]}
  augment: {crop: [160, 144], focus: 0.9, zoom: 1.0, turn: 0.0, shift: 0.0, scale: 0.25, degrees: 10, effects: 0.5}
  by_contact: 0.9
  loss: softmax
  background_weight: 0.33
  part_weight: 0.7
  label_stride: 4
  learn_from_inpainted: false
  batch_size: 12
  optimizer: muon
  learning_rate: 1.0e-3
  weight_decay: 0.05
  workers: 0
