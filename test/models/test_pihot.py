import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from torch import nn

from contact_perception.errors import InputError
from contact_perception.models.cues import AuthorsCues, PaperCues, cpo
from contact_perception.models.pihot.backbone import dilated_resnet
from contact_perception.models.pihot.config import PihotConfig
from contact_perception.models.pihot.depth import depth_difference
from contact_perception.models.pihot.inpainting import HOLE, Lama, cut_hole, fill_smoothly, paste
from contact_perception.models.pihot.network import Pihot, enlarge, subsample
from lama_like import lama_file

depths = arrays(np.float32, (3, 4), elements=st.integers(1, 320).map(lambda n: n / 4))


def test_d_s_by_hand():
    d_s = depth_difference(np.array([1.0, 2, 5, 3]), np.array([2.0, 5, 3, 8]))
    assert d_s.tolist() == [0, 0.5, 0.25, 1]
    millimetres = np.array([[1000, 3000], [2000, 1000]], np.uint16)  # must not wrap around
    assert depth_difference(*millimetres).tolist() == [0, 1]


@given(depths, depths)
def test_d_s_spans_0_to_1_whatever_the_order_and_unit(a, b):
    d_s = depth_difference(a, b)
    assert (d_s.min(), d_s.max()) == (0, np.ptp(abs(a - b)) > 0)
    assert d_s == pytest.approx(depth_difference(4 * b, 4 * a))
    assert not depth_difference(a, a).any()
    assert not depth_difference(a, a + 1).any()


def test_cpo_by_hand():
    x_c, o_a, d_s, d_a = torch.tensor([[2.0, -1], [10, 30], [0.5, 0], [-20, 5]])
    assert cpo(x_c, o_a, d_s, d_a).tolist() == pytest.approx([3 * 0.5 + 3 - 2, 2 + 0.5])


@given(arrays(np.float64, (4, 5), elements=st.floats(-9, 9)))
def test_cpo_is_the_papers_expanded_formula(values):
    x_c, o_a, d_s, d_a = values
    expected = x_c * d_s + 0.1 * o_a * d_s + x_c + 0.1 * o_a + 0.1 * d_a
    assert cpo(*torch.tensor(values)).numpy() == pytest.approx(expected)


def test_the_papers_attention_by_its_equations():
    torch.manual_seed(0)
    cues, (x_c, x_o), d_s = PaperCues(8, (3, 4)), torch.randn(2, 1, 8, 3, 4), torch.rand(1, 1, 3, 4)

    def attention(block, query, context):
        q, k, v = (
            x[0].flatten(1).T
            for x in (block.query(query), block.key(context), block.value(context))
        )
        return ((q @ k.T / 8**0.5).softmax(1) @ v).T.reshape(x_c.shape)

    o_a = attention(cues.ipi, x_o, x_c)
    torch.testing.assert_close(
        cues(x_c, x_o, d_s), cpo(x_c, o_a, d_s, attention(cues.idsi, d_s, o_a))
    )


def test_the_authors_attention_passes_no_gradient_to_x_c():
    x_c, d_s = torch.randn(2, 8, 6, 6, requires_grad=True), torch.rand(2, 1, 6, 6)
    AuthorsCues(8, (3, 3))(x_c, torch.randn_like(x_c), d_s).sum().backward()
    torch.testing.assert_close(x_c.grad, (1 + d_s / 3).expand_as(x_c))


@pytest.mark.parametrize("variant", ["paper", "authors"])
def test_the_full_network_has_the_published_shapes(variant):
    with torch.device("meta"):
        config, rgb = PihotConfig(variant=variant), torch.zeros(1, 480, 640, 3)
        network = Pihot(config)
        assert network.encode(rgb).shape == (1, 2048, 60, 80)
        assert network(rgb, rgb, rgb[..., 0]).shape == (1, 18, 60, 80)
        stages = dilated_resnet(config).encoder.stages
    wide = [
        [c for c in s.modules() if isinstance(c, nn.Conv2d) and c.kernel_size[0] == 3]
        for s in stages
    ]
    assert [[c.dilation[0] for c in own] for own in wide[2:]] == [[1, 2, 2, 2, 2, 2], [2, 4, 4]]


def test_a_cell_is_drawn_at_the_pixel_whose_label_it_learned():
    logits = torch.randn(2, 6, 8)
    torch.testing.assert_close(enlarge(logits, (48, 64))[:, ::8, ::8], logits)
    torch.testing.assert_close(subsample(logits, (6, 8)), logits)
    torch.testing.assert_close(subsample(logits, (12, 16)), enlarge(logits, (48, 64))[:, ::4, ::4])
    torch.testing.assert_close(
        enlarge(logits, (24, 16), (0.5, 0, 0.75, 0.5)), enlarge(logits, (48, 64))[:, :24, 32:48]
    )


@pytest.mark.parametrize("shape", [(480, 640), (2160, 3840), (1280, 720), (96, 128)])
def test_dilation_is_the_same_square_share_of_any_picture(shape):
    mask = np.zeros(HOLE, np.uint8)
    mask[240, 320] = 1
    hole = cut_hole(mask, shape, 0.1)
    sides = np.array([hole.any(1).mean(), hole.any(0).mean()]) * shape
    assert sides == pytest.approx(0.1 * max(shape), rel=0.02)


@pytest.mark.parametrize("inpainter", ["opencv", "lama"])
def test_inpainting_changes_the_hole_and_nothing_else(inpainter, tmp_path):
    rgb, mask = np.full((300, 200, 3), 64, np.uint8), np.zeros((300, 200), np.uint8)
    rgb[:40], rgb[100:200, 80:120], mask[100:200, 80:120] = (9, 99, 199), 255, 3
    hole = cut_hole(mask, rgb.shape, 0.05)
    fill = Lama(lama_file(tmp_path).read_bytes(), "cpu") if inpainter == "lama" else fill_smoothly
    emptied = paste(rgb, hole, fill(rgb, hole))
    assert abs(emptied[40:].astype(int) - 64).max() < 10
    assert (emptied[:80] == rgb[:80]).all()


def test_a_lama_of_another_kind_is_refused(tmp_path):
    for onnx in (b"not a model", lama_file(tmp_path, scale=1).read_bytes()):
        with pytest.raises(InputError, match="must be ONNX that takes"):
            Lama(onnx, "cpu")
