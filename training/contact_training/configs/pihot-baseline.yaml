# The paper's ablation: the picture alone.
base: pihot
recipe:
  network: {up_to: baseline}
