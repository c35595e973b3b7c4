"""Two evaluations side by side."""

from argparse import Namespace

from contact_perception.errors import InputError
from contact_perception.evaluation.report import write_report


def run(arguments: Namespace) -> None:
    if arguments.out.exists():
        raise InputError(f"{arguments.out} already exists: choose another --out")
    write_report(arguments.runs, arguments.out)
