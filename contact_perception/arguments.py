"""What the two command lines share."""

import argparse
import math
import sys
from collections.abc import Sequence

from contact_perception.errors import InputError


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def limit(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    if not math.isfinite(float(value)):  # argparse reports a ValueError as an invalid value
        raise ValueError
    return name, float(value)


def dispatch(parser: argparse.ArgumentParser, argv: Sequence[str] | None) -> int:
    """Call the chosen command's `run`. The status is 2 if it could not start or finish."""
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except (InputError, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
