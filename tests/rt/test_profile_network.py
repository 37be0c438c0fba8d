import pytest
import torch
from torch.nn import functional

from nucleocast.rt.profile.network import Block


@pytest.mark.parametrize(
    ("members", "windows", "bins", "width", "dilation"), [(3, 2, 40, 8, 4), (1, 1, 1, 1, 1), (2, 3, 5, 7, 16)]
)
def test_a_block_equals_each_members_own_products(members, windows, bins, width, dilation):
    torch.manual_seed(0)
    block, states = Block(members, width, dilation).eval(), torch.randn(windows, bins, members, width)
    for layer in (block.gather, block.mix):
        torch.nn.init.normal_(layer.bias)
    for member, own in enumerate(states.unbind(2)):
        padded = functional.pad(functional.layer_norm(own, [width]), (0, 0, dilation, dilation))
        taps = torch.cat([padded[:, tap * dilation :][:, :bins] for tap in range(3)], -1)
        gate, value = (taps @ block.gather.matrices[member] + block.gather.bias[member]).chunk(2, -1)
        expected = own + (functional.silu(gate) * value) @ block.mix.matrices[member] + block.mix.bias[member]
        torch.testing.assert_close(block(states)[:, :, member], expected)


def test_training_drops_a_tenth_of_the_values_and_keeps_their_mean():
    torch.manual_seed(0)
    block, states = Block(1, 3, 1), torch.randn(3, 9999, 1, 3)
    torch.nn.init.eye_(block.mix.matrices[0])
    torch.nn.init.constant_(block.gather.bias, 5)
    dropped, whole = (block.train(mode)(states).detach() - states for mode in (True, False))
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert (dropped / whole).mean() == pytest.approx(1, abs=0.005)
