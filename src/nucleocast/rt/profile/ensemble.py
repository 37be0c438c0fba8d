"""Running the network along a track, and pooling its members, styles and directions."""

from typing import NamedTuple

import torch
from torch import Tensor

from nucleocast.learn.device import mixed_precision
from nucleocast.rt.profile.features import Track
from nucleocast.rt.profile.network import ProfileNetwork, mean_fraction
from nucleocast.rt.table import Floats

# Short pieces stay in a processor's cache, but would leave a GPU idle.
_PIECE, _GPU_PIECE = 1024, 65_536


class Pooled(NamedTuple):
    """For each bin: the shares, their uncalibrated `doubt`, and every member's hidden states if they were asked for."""

    shares: Floats
    doubt: Floats
    hidden: Floats | None


def own_votes(network: ProfileNetwork, line: int) -> Tensor:
    """A training line is drawn in its own style, by the members that saw it."""
    votes = torch.zeros_like(network.sees)
    votes[:, line] = network.sees[:, line]
    return votes


def left_out_votes(network: ProfileNetwork, line: int) -> Tensor:
    """A training line as if it were new: drawn in every other style, by the members that never saw it."""
    return network.sees * (1 - network.sees[:, line, None])


@torch.no_grad()
def pool(network: ProfileNetwork, track: Track, votes: Tensor, *, keep_hidden: bool = False) -> Pooled:
    """Average over both directions, and over the (member, style) pairs in `votes`.

    The doubt joins the error that each expects with how far they disagree.
    """
    features, reach = torch.from_numpy(track.features).to(votes.device), network.reach
    members, lines = votes.shape
    weights, styles = votes / (2 * votes.sum()), torch.eye(lines, device=votes.device)
    voting = votes.any(0).nonzero()[:, 0].tolist()
    sums, hidden = [], []
    length = _GPU_PIECE if votes.is_cuda else _PIECE
    for start in range(reach, len(features) - reach, length):
        piece = features[start - reach : start + length + reach]
        with mixed_precision(votes.device):
            states = network(torch.stack([piece, piece.flip(0)]).expand(members, -1, -1, -1, -1))[:, :, reach:-reach]
        states = torch.stack([states[:, 0], states[:, 1].flip(1)], 1).float()
        terms = []
        for line in voting:
            shares, log_error = network.head(states, styles[line].expand(members, 1, -1))
            square = mean_fraction(shares) ** 2 + (2 * log_error).exp()
            terms.append(torch.einsum("m,mdbf->bf", weights[:, line], torch.cat([shares, square[..., None]], -1)))
        sums.append(torch.stack(terms).sum(0))
        if keep_hidden:
            hidden.append(states.mean(1).transpose(0, 1).flatten(1))
    places = track.places - reach
    shares, square = torch.cat(sums)[places].cpu().double().tensor_split([-1], dim=1)
    doubt = (square[:, 0] - mean_fraction(shares) ** 2).clamp(min=1e-4).sqrt()
    return Pooled(shares.numpy(), doubt.numpy(), torch.cat(hidden)[places].cpu().numpy() if keep_hidden else None)
