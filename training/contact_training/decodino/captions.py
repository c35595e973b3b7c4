"""The VLM's description of each picture, kept under the picture's content, prompt and model."""

import hashlib
from pathlib import Path

import torch
from tqdm import tqdm

from contact_perception.files import atomic, cache_folder
from contact_perception.models.decodino import text
from contact_perception.models.hub import HubModel
from contact_perception.sources.pictures import read_picture


def captions(source: HubModel, images: list[Path]) -> list[str]:
    recipe = repr((source, text.PROMPT, text.MOST_TOKENS)).encode()
    captioner, found = None, []
    for image in tqdm(images, desc="Captions", disable=None):
        path = cache_folder("captions") / hashlib.sha256(recipe + image.read_bytes()).hexdigest()
        if not path.exists():
            device = "cuda" if torch.cuda.is_available() else "cpu"
            captioner = captioner or text.Captioner(source, device)
            with atomic(path) as draft:
                draft.write_text(captioner(read_picture(image)), "utf-8")
        found.append(path.read_text("utf-8"))
    return found
