"""The network. Its members are independent, and run side by side. Outside the blocks, the first axis is the member."""

from itertools import cycle, islice

import torch
from torch import Tensor, nn
from torch.nn import functional

from nucleocast.rt.profile.features import CHANNELS
from nucleocast.rt.table import FRACTIONS

_DILATIONS = (1, 2, 4, 8, 16, 1)
_DROPOUT = 0.1
_DRAWS_PER_WORD = 4


class Dense(nn.Module):
    """A linear layer for each member."""

    def __init__(self, members: int, inputs: int, outputs: int, gain: float = 1) -> None:
        super().__init__()
        bound = gain / inputs**0.5
        self.matrices = nn.ParameterList(torch.empty(inputs, outputs).uniform_(-bound, bound) for _ in range(members))
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, values: Tensor) -> Tensor:
        mapped = torch.baddbmm(self.bias, values.flatten(1, -2), torch.stack(list(self.matrices)))
        return mapped.unflatten(1, values.shape[1:-1])

    def convolve(self, values: Tensor, dilation: int = 1) -> Tensor:
        """Slide along (windows, bins, members, channels). The layer's inputs are the channels of one bin, or several.

        As one grouped convolution this is quicker than a product for each member, and threads share it evenly.
        """
        members, channels = values.shape[2:]
        kernel = torch.cat(list(self.matrices), 1).T.unflatten(1, (1, -1, channels)).movedim(-1, 1)
        image = values.flatten(2).unsqueeze(1).movedim(-1, 1)
        padding = dilation * (kernel.shape[-1] // 2)
        mapped = functional.conv2d(image, kernel, self.bias.flatten(), 1, (0, padding), (1, dilation), members)
        return mapped.movedim(1, -1).squeeze(1).unflatten(2, (members, -1))


class Block(nn.Module):
    """A gated convolution over a bin and the two that lie `dilation` away."""

    def __init__(self, members: int, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.gather, self.mix = Dense(members, 3 * width, 2 * width), Dense(members, width, width, gain=0.3)

    def forward(self, states: Tensor) -> Tensor:
        gate, value = self.gather.convolve(_normalised(states), self.dilation).chunk(2, -1)
        gated = functional.silu(gate) * value
        return states + self.mix.convolve(_drop_out(gated) if self.training else gated)


class ProfileNetwork(nn.Module):
    """A trunk that all cell lines share, and a head that draws its states in the style of one training line.

    Attributes
    ----------
    sees
        (members, lines): 1 where a member is trained on a line.
    """

    sees: Tensor
    smoothing: Tensor

    def __init__(self, sees: Tensor, inputs: int, hidden: int, layers: int) -> None:
        super().__init__()
        members, lines = sees.shape
        dilations = list(islice(cycle(_DILATIONS), layers))
        self.reach = sum(dilations)
        self.stem = Dense(members, inputs * len(CHANNELS), hidden)
        self.blocks = nn.Sequential(*(Block(members, hidden, dilation) for dilation in dilations))
        self.styles = nn.Parameter(torch.zeros(members, lines, hidden))
        self.draw, self.out = Dense(members, hidden, hidden), Dense(members, hidden, len(FRACTIONS))
        self.doubt = Dense(members, hidden, 1)
        self.register_buffer("sees", sees.float())
        self.register_buffer("smoothing", smoothing_matrix(torch.tensor([0.274, 0.452, 0.274])), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        """From (members, windows, bins, inputs, channels) to hidden states."""
        states = self.blocks(self.stem(features.flatten(-2)).movedim(0, 2).contiguous())
        return _normalised(states.movedim(2, 0))

    def head(self, states: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """Return the shares, and the log of the error expected in their mean. `style` is (members, windows, lines).

        Measured profiles are log ratios that were clipped at zero, smoothed and scaled, so the same is done here.
        """
        drawn = states + functional.silu(self.draw(states) + 4 * (style @ self.styles)[:, :, None])
        amounts = functional.softplus(2 * self.out(drawn).float()) @ self.smoothing + 1e-6
        return amounts / amounts.sum(-1, keepdim=True), self.doubt(drawn.detach())[..., 0].float() - 1

    def inner_matrices(self) -> list[Tensor]:
        layers = [layer for layer in self.blocks.modules() if isinstance(layer, Dense)]
        return [matrix for layer in [*layers, self.draw] for matrix in layer.matrices]


def smoothing_matrix(kernel: Tensor) -> Tensor:
    """The matrix that smooths a profile along its fractions, with S1 and S16 repeated beyond the ends."""
    padded = functional.pad(torch.eye(len(FRACTIONS))[:, None], (len(kernel) // 2,) * 2, mode="replicate")
    return functional.conv1d(padded, kernel[None, None])[:, 0]


def mean_fraction(shares: Tensor) -> Tensor:
    return (shares * torch.arange(len(FRACTIONS), device=shares.device)).sum(-1)


def _normalised(states: Tensor) -> Tensor:
    return functional.layer_norm(states, states.shape[-1:])


def _drop_out(values: Tensor) -> Tensor:
    """`functional.dropout` draws for each value in turn, on one thread. This gets several draws from a random word."""
    words = values.new_empty(-(-values.numel() // _DRAWS_PER_WORD), dtype=torch.int64).random_(-(2**63), None)
    draws = words.view(torch.int16)[: values.numel()].view(values.shape)
    kept = draws >= torch.iinfo(torch.int16).min + round(_DROPOUT * 2**16)
    return values * kept.to(values.dtype).div_(1 - _DROPOUT)
