"""Download and prepare everything that a model needs, so that later starts need no network."""

from argparse import Namespace

from contact_perception.cli import model_options
from contact_perception.pipeline import Pipeline


def run(arguments: Namespace) -> None:
    pipeline = Pipeline(**model_options(arguments))
    print(f"Ready to run offline: {pipeline}")
    print(f"The encoder is in {pipeline.checkpoint.encoder.folder()}")
