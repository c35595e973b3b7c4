# The paper's row "one ViT-g, LoRA".
base: decodino-no-balance
recipe:
  network: {encoders: 1}
