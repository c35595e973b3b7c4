# The paper's row "+ phi": no patch attention.
base: decodino
recipe:
  network: {fusion: channels}
