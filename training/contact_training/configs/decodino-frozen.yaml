# The paper's row "one ViT-g, frozen".
base: decodino-one-encoder
recipe:
  network: {lora_rank: 0}
