"""The VLM variant's two frozen models: one describes the picture, one encodes the description."""

import numpy as np
import torch
from PIL import Image
from torch import nn
from transformers import AutoModel, AutoModelForImageTextToText, AutoProcessor, AutoTokenizer

from contact_perception.models.decodino.network import Text
from contact_perception.models.hub import HubModel

PROMPT = (
    "Describe exactly which objects the human is in contact with, what action is being performed, "
    "and with what body part"
)
MOST_TOKENS = 60


class Captioner:
    def __init__(self, source: HubModel, device: str) -> None:
        dtype = torch.float32 if device == "cpu" else torch.float16
        self._processor = source.load(AutoProcessor)
        self._model = source.load(
            AutoModelForImageTextToText, dtype=dtype, use_safetensors=True
        ).to(device)

    def __call__(self, rgb: np.ndarray) -> str:
        chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]}]
        prompt = self._processor.apply_chat_template(chat, add_generation_prompt=True)
        inputs = self._processor(text=prompt, images=[Image.fromarray(rgb)], return_tensors="pt")
        inputs = inputs.to(self._model.device, self._model.dtype)
        answer = self._model.generate(**inputs, max_new_tokens=MOST_TOKENS, do_sample=False)
        words = answer[0, inputs["input_ids"].shape[1] :]
        return self._processor.decode(words, skip_special_tokens=True).strip()


class TextEncoder(nn.Module):
    def __init__(self, source: HubModel) -> None:
        super().__init__()
        self._tokenizer = source.load(AutoTokenizer)
        self.model = source.load(AutoModel, use_safetensors=True).requires_grad_(False)
        self.width = self.model.config.hidden_size

    def forward(self, captions: list[str]) -> Text:
        words = self._tokenizer(captions, padding=True, truncation=True, return_tensors="pt")
        words = words.to(self.model.device)
        return Text(self.model(**words).last_hidden_state, words["attention_mask"].bool())
