# The paper's row "+ SmolVLM".
base: decodino
recipe:
  network:
    captioner:
      name: HuggingFaceTB/SmolVLM-Instruct
      revision: 81cd9a775a4d644f2faf4e7becff4559b46b14c7
    text_encoder:
      name: sentence-transformers/all-mpnet-base-v2
      revision: e8c3b32edf5434bc2275fc9bab85f82640a19130
