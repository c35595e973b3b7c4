# The paper's row "+ two ViT-g with LoRA": one flat positive weight.
base: decodino-no-patches
recipe:
  class_balance: false
