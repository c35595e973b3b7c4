# DecoDINO by the paper's equations, with the authors' settings where the paper is silent.
model: decodino
seed: 0
epochs: 100

trainer:  # any argument of lightning.Trainer
  precision: bf16-mixed

recipe:
  encoder:
    name: facebook/dinov2-giant
    revision: 611a9d42f2335e0f921f1e313ad3c1b7178d206d
  network:
    input_size: 256
    encoders: 2
    lora_rank: 8
    lora_alpha: 32
    fusion: paper  # or authors, or channels for DECO's
    contact_hidden: 4096
    semantic_hidden: 1024
  datasets: {damon: 1.0}  # the share of each one's images in an epoch; also rich and prox
  body_file: ""  # your neutral SMPL model
  threshold: 0.5
  loss_weights: {contact: 1.0, semantic: 0.5, anchoring: 0.01, scene: 1.0, part: 1.0}
  positive_weight: 6.451  # DAMON's ratio of free vertices to those in contact
  class_balance: true  # spread that weight over the vertices by their rarity: the paper's phi
  prior_bias: false  # start each vertex at its frequency in the training data
  mask_size: 256  # at which masks and polygons are compared
  decoder_rounds: 3
  augment: 1.0  # scales the chance of every colour change
  batch_size: 16
  optimizer: adam  # or muon, which needs far fewer steps, but does not work with fsdp
  learning_rate: 3.0e-5
  weight_decay: 1.0e-4
  schedule: plateau  # or linear: warm up, hold, and fall to zero
  halve_after: 10  # validations without a better F1
  stop_after: 50
  gradient_checkpointing: false
  workers: 4
