# Small, and quick enough to learn, for two CPU cores and rendered scenes.
base: decodino
epochs: 5
recipe:
  encoder:
    name: facebook/dinov2-small
    revision: ed25f3a31f01632728cabb09d1542f84ab7b0056
  network:
    input_size: 196
    encoders: 1
    lora_rank: 64
    lora_alpha: 128
    lora_blocks: 4
    fusion: authors
    standardize: true
    pooling_std: 0.02
    contact_hidden: 256
    semantic_hidden: 64
  loss_weights: {semantic: 0.02, scene: 0.3, part: 2.0}
  positive_weight: 2.0
  class_balance: false
  prior_bias: true
  mask_size: 28
  decoder_rounds: 1
  augment: 0.0
  optimizer: muon
  learning_rate: 7.0e-4
  weight_decay: 0.05
  schedule: linear
  workers: 0
