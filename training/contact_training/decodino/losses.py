"""DecoDINO's five losses. All take logits, so no sigmoid is applied twice."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

BETA = 0.99
IGNORE = -1  # fills the mask of a picture that has none


def class_balance(counts: np.ndarray, mean: float) -> np.ndarray:
    """The paper's phi, from how many training images have each vertex in contact.

    A vertex that never is has no positive term to weigh; it is left out of the statistics, where
    its 1e8 would flatten all the others.
    """
    seen = counts > 0
    weights = np.full(len(counts), mean)
    if seen.any():
        rarity = 1 / ((1 - BETA ** counts[seen]) / (1 - BETA) + 1e-8)
        phi = mean * rarity / rarity.mean()
        weights[seen] = phi.clip(max=phi.mean() + 1.5 * phi.std())
    return weights


def contact_loss(logits: Tensor, contact: Tensor, phi: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits.float(), contact.float(), pos_weight=phi
    )


def semantic_loss(logits: Tensor, objects: Tensor) -> Tensor:
    """Over the vertices in contact (n, classes). One that touches two objects counts both."""
    return -(logits.float().log_softmax(-1) * objects).sum() / max(len(logits), 1)


def mask_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Binary cross-entropy between the softmax of (B, classes, H, W) and one-hot labels."""
    known = labels != IGNORE
    log_p = logits.float().log_softmax(1)
    log_not = torch.log1p(-log_p.exp().clamp(max=1 - 1e-7))
    errors = -log_not.sum(1) - (log_p - log_not).gather(1, labels.clamp(min=0)[:, None])[:, 0]
    return (errors * known).sum() / (known.sum() * logits.shape[1]).clamp(min=1)


def anchoring_loss(logits: Tensor, shares: Tensor) -> Tensor:
    """Binary cross-entropy between the rendered probabilities and the contact polygons.

    `shares` (B, 2, V) is how much of the picture each vertex colours outside and inside them.
    Pixels beside the body add only a constant, which is left out.
    """
    errors = functional.softplus(torch.stack([logits, -logits], dim=1).float())
    return (errors * shares).sum() / len(logits)
