"""What the network sees of each pixel: observed over expected in three maps, at several blurs."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from nucleocast.forecast.band.likeness import N_LIKENESS

N_ESTIMATES = 15
N_TERMS = 9 + N_LIKENESS
N_FEATURES = N_ESTIMATES + N_TERMS + 13
# Pixels' observed and expected counts both gain this, so that a ratio is defined and tame where there are few.
PSEUDOCOUNT = 0.5


class Features(NamedTuple):
    """Each is (batch, channels, bins, diagonals).

    Attributes
    ----------
    base
        The nearest map's decay x the coverage of all maps together.
    estimates
        Observed over expected, for the nearest map, its neighbour and all maps, unblurred and at four blurs.
    terms
        Log ratios that the forecast may follow or undo: stripes, differences in coverage and decay, and likeness.
    """

    base: Tensor
    estimates: Tensor
    terms: Tensor
    inputs: Tensor


def describe(counts: Tensor, coverage: Tensor, decay: Tensor, depths: Tensor, likeness: Tensor) -> Features:
    """Take a batch of `Summary.window`s."""
    width = counts.shape[-1]
    distance = torch.arange(width, device=counts.device)
    expected = _pair(coverage, width, torch.mul) * decay[:, :, None]
    maps = torch.cat([counts[:, :2], counts.sum(1, keepdim=True), expected[:, :2], expected.sum(1, keepdim=True)], 1)
    shares = (depths / depths.sum(1, keepdim=True))[:, :, None]
    pooled_coverage = (shares * coverage).sum(1, keepdim=True)
    base = _pair(pooled_coverage, width, torch.mul) * decay[:, :1, None]

    # The main diagonal would swamp the pixels beside it.
    blurred = maps * (distance > 0)
    rows = columns = blurred[:, 2::3]
    scales, stripes = [maps], []
    for step in (1, 2, 4, 8):
        blurred = _spread(_spread(blurred, 0, step), step, -step)
        scales.append(blurred)
        rows, columns = _spread(rows, 0, step), _spread(columns, step, -step)
        if step in (2, 8):
            stripes += [_ratio(rows), _ratio(columns)]
    estimates = torch.cat([_ratio(scale) for scale in scales], 1)
    log_estimates = estimates.log()

    own_coverage = _log_ratio(coverage[:, :2], pooled_coverage)
    own_decay = torch.stack([decay[:, 1] / depths[:, 1:2], decay.sum(1) / depths.sum(1, keepdim=True)], 1)
    terms = torch.cat(
        [
            torch.cat(stripes, 1).log() - log_estimates[:, 8:9],
            _pair(own_coverage, width, torch.add),
            _log_ratio(own_decay, decay[:, :1])[:, :, None].expand(-1, -1, counts.shape[2], -1),
            _pair(pooled_coverage.clamp(0.05, 5).log(), width, torch.add) / 4,
            likeness.clamp(-1, 1),
        ],
        1,
    )
    position = torch.stack([distance.clamp(max=63).log1p() / 2 - 1.5, distance == 0, distance == 1])
    inputs = torch.cat(
        [
            2 * log_estimates.clamp(-4, 4),
            4 * terms.clamp(-3, 3),
            *(_surprise(scale) for scale in scales),
            (maps[:, 3:].clamp(max=1e4) + 0.1).log() / 3,
            _pair(pooled_coverage.clamp(0.05, 5).log(), width, torch.sub).abs(),
            position[None, :, None].expand(len(counts), -1, counts.shape[2], -1),
            torch.ones_like(base),
        ],
        1,
    )
    return Features(base, estimates, terms, inputs * (base > 0))


def _pair(per_bin: Tensor, width: int, combine: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    """Combine the values of each pixel's two bins."""
    partner = per_bin.unfold(2, width, 1)
    return combine(partner[..., :1], partner)


def _spread(maps: Tensor, down: int, across: int) -> Tensor:
    """Add half of the pixel on either side, `down` rows and `across` diagonals away."""
    rows, width = maps.shape[-2:]
    padded = pad(maps, (abs(across), abs(across), down, down))
    before = padded[..., :rows, abs(across) - across :][..., :width]
    after = padded[..., 2 * down :, abs(across) + across :][..., :width]
    return maps.add(before + after, alpha=0.5)


def _ratio(maps: Tensor) -> Tensor:
    observed, expected = (maps + PSEUDOCOUNT).chunk(2, 1)
    return observed / expected


def _log_ratio(top: Tensor, bottom: Tensor) -> Tensor:
    return ((top + 1e-9) / (bottom + 1e-9)).log().clamp(-1.5, 1.5)


def _surprise(maps: Tensor) -> Tensor:
    """How far the two nearest maps differ, beside what counting noise would explain."""
    near, far, _, near_expected, far_expected, _ = maps.split(1, 1)
    share = near_expected / (near_expected + far_expected + 1e-9)
    total = near + far
    return ((near - share * total) ** 2 / (share * (1 - share) * total + 1e-2)).log1p().clamp(max=6) - 0.5
