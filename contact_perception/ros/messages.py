"""Results as rclpy's messages."""

from array import array
from importlib import import_module
from typing import Any

import numpy as np

from contact_perception.messages import Messages


def _make(kind: str, **fields: Any) -> Any:
    package, name = kind.split("/")
    message = getattr(import_module(f"{package}.msg"), name)()
    for field, value in fields.items():
        # rclpy checks a list or a NumPy array element by element, but takes an `array` as it is.
        numeric = isinstance(value, np.ndarray)
        setattr(message, field, array(value.dtype.char, value.tobytes()) if numeric else value)
    return message


messages = Messages(_make)
