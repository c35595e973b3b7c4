# The fusion of the authors' code, in place of the paper's equations.
base: decodino
recipe:
  network: {fusion: authors}
