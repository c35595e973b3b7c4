# The paper's ablation: with the person-free picture's features, through IPI.
base: pihot
recipe:
  network: {up_to: ipi}
