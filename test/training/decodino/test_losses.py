import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from contact_perception.models.decodino.network import ChannelAttention, Text, TextReader
from contact_perception.models.heads import SemanticHead
from contact_training.decodino import losses
from contact_training.decodino.anchors import anchor_shares

SEEDS = given(st.integers(0, 999))


def test_phi_by_hand():
    # Effective counts 1, 100 and 100: rarities 1, 0.01 and 0.01, whose mean is 0.34.
    phi = losses.class_balance(np.array([1, 9999, 9999, 0]), 3.4)
    assert phi == pytest.approx([10, 0.1, 0.1, 3.4])


def test_phi_is_capped_and_not_rescaled():
    # Rarities 1 and nine times 0.01 give 100 and nine times 1: mean 10.9, deviation 29.7.
    phi = losses.class_balance(np.array([1, *[9999] * 9]), 10.9)
    assert phi == pytest.approx([10.9 + 1.5 * 29.7, *[1] * 9])


def test_contact_and_semantic_losses_by_hand():
    logits, phi = torch.tensor([[0, math.log(3)]]), torch.tensor([5.0, 5.0])
    loss = losses.contact_loss(logits, torch.tensor([[True, False]]), phi)
    assert loss == pytest.approx((5 * math.log(2) + math.log(4)) / 2)
    both_and_one = torch.tensor([[1, 1, 0, 0], [1, 0, 0, 0]]).bool()
    assert losses.semantic_loss(torch.zeros(2, 4), both_and_one) == pytest.approx(1.5 * math.log(4))
    assert losses.semantic_loss(torch.zeros(0, 4), both_and_one[:0]) == 0


@SEEDS
def test_the_mask_loss_is_bce_of_softmax_and_one_hot(seed):
    torch.manual_seed(seed)
    logits, labels = 2 * torch.randn(2, 5, 3, 3), torch.randint(5, (2, 3, 3))
    one_hot = functional.one_hot(labels[:1], 5).permute(0, 3, 1, 2).float()
    labels[1] = losses.IGNORE
    wanted = functional.binary_cross_entropy(logits[:1].softmax(1), one_hot)
    assert losses.mask_loss(logits, labels) == pytest.approx(wanted.item(), rel=1e-3)
    assert losses.mask_loss(1e4 * logits, labels).isfinite()


@SEEDS
def test_anchoring_is_the_bce_of_a_slowly_rendered_picture(tmp_path_factory, seed):
    random = np.random.default_rng(seed)
    vertices, faces = (
        random.uniform([-2, -2, 2], [2, 2, 4], (9, 3)),
        np.arange(9, dtype=np.int32).reshape(3, 3),
    )
    camera, polygons = np.array([[6.0, 0, 4], [0, 5, 4], [0, 0, 1]]), random.random((8, 8)) < 0.4
    logits, wanted = random.normal(size=9), 0
    for (row, column), inside in np.ndenumerate(polygons):
        ray, hits = np.linalg.solve(camera, [column + 0.5, row + 0.5, 1]), []
        for face in faces:
            shares = np.linalg.solve(vertices[face].T, ray)
            hits += [(1 / shares.sum(), face[0])] if (shares >= 0).all() else []
        if hits:
            p = 1 / (1 + np.exp(-logits[min(hits)[1]]))
            wanted -= np.log(p if inside else 1 - p) / 64
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTACT_PERCEPTION_CACHE", str(tmp_path_factory.getbasetemp()))
        shares = torch.tensor(anchor_shares(vertices, faces, camera, polygons))
    with_one_skipped = torch.tensor(logits).expand(2, -1), torch.stack([shares, 0 * shares])
    assert losses.anchoring_loss(*with_one_skipped) == pytest.approx(wanted / 2, rel=1e-4)


@SEEDS
@torch.no_grad()
def test_objects_at_some_vertices_are_those_of_all(seed):
    torch.manual_seed(seed)
    head, features, chosen = SemanticHead(4, 8, 6, 3), torch.randn(2, 4), torch.rand(2, 6) < 0.4
    torch.testing.assert_close(
        head.at(features, *chosen.nonzero().T), head(features[:, None])[chosen]
    )


@torch.no_grad()
def test_padding_in_a_caption_changes_nothing():
    reader, tokens, words = TextReader(16, 8), torch.randn(1, 4, 16), torch.randn(1, 5, 8)
    real = torch.tensor([[True, True, True, False, False]])
    short = reader(tokens, Text(words[:, :3], real[:, :3]))
    torch.testing.assert_close(reader(tokens, Text(words, real)), short)


@torch.no_grad()
def test_channel_attention_follows_decos_formula():
    fuse, (s, t) = ChannelAttention(4), torch.randn(2, 4)

    def attend(a, b):
        return torch.outer(fuse.query(a), fuse.key(b)).softmax(1) @ fuse.value(b) / 2

    torch.testing.assert_close(fuse(s[None], t[None])[0], fuse.norm(attend(s, t) * attend(t, s)))
