import pytest
import torch

from contact_perception.cli import main
from contact_perception.commands.check_gpu import check


def test_half_precision_agrees_with_full_on_the_cpu():
    report = check("cpu", runs=1)
    assert report["passed"], report


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_half_precision_agrees_with_full_on_cuda():
    assert main(["check-gpu"]) == 0


def test_a_missing_device_is_an_error(capsys):
    assert main(["check-gpu", "--device", "cuda:99"]) == 2
    assert "cuda:99" in capsys.readouterr().err
