# The paper's row "ViT-L, LoRA".
base: decodino-no-balance
recipe:
  encoder:
    name: facebook/dinov2-large
    revision: 47b73eefe95e8d44ec3623f8890bd894b6ea2d6c
