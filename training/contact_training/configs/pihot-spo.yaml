# The paper's ablation: with IPI and d_s, but no IDSI.
base: pihot
recipe:
  network: {up_to: spo}
