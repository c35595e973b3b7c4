# The paper's ablation: with the person-free picture's features, side by side.
base: pihot
recipe:
  network: {up_to: oi}
