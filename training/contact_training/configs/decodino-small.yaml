# The same model, small and quick to learn enough for two CPU cores and rendered scenes.
base: decodino
epochs: 7
recipe:
  encoder:
    name: facebook/dinov2-small
    revision: ed25f3a31f01632728cabb09d1542f84ab7b0056
  network:
    input_size: 196
    encoders: 1
    lora_rank: 64
    lora_alpha: 64
    lora_blocks: 4
    fusion: authors
    pooling_std: 0.02
    contact_hidden: 256
    semantic_hidden: 64
  loss_weights: {semantic: 0.02, scene: 0.3, part: 3.0}
  positive_weight: 1.5
  class_balance: false
  prior_bias: true
  mask_size: 28
  decoder_rounds: 1
  augment: 0.0
  batch_size: 8
  optimizer: muon
  learning_rate: 2.0e-3
  weight_decay: 0.05
  schedule: linear
  workers: 0
