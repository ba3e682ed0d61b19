import pytest
import torch

from uavlit.tasks.muon import Muon


@pytest.mark.parametrize("shape", [(16, 40), (40, 16)])
def test_a_matrix_moves_as_in_torchs_own_muon(shape):
    torch.manual_seed(0)
    ours, theirs = (torch.nn.Parameter(torch.ones(shape)) for _ in range(2))
    optimizers = Muon([ours], 0.01, 0.0), torch.optim.Muon([theirs], 0.01, 0.0, adjust_lr_fn="match_rms_adamw")
    for gradient in torch.randn(4, *shape):
        ours.grad, theirs.grad = gradient, gradient.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert torch.cosine_similarity((ours - 1).flatten(), (theirs - 1).flatten(), 0) > 0.99
    assert (ours - 1).norm().item() == pytest.approx((theirs - 1).norm().item(), rel=0.2)


def test_a_convolution_and_its_bias_are_fitted():
    torch.manual_seed(0)
    true, fitted = (torch.nn.Conv2d(2, 8, (1, 3)).to(memory_format=torch.channels_last) for _ in range(2))
    optimizer, inputs = Muon(fitted.parameters(), 0.02, 0.0), torch.randn(16, 2, 1, 20)
    for left in range(200, 0, -1):
        optimizer.param_groups[0]["lr"] = 2e-4 * left
        optimizer.zero_grad()
        optimizer.step(lambda: (fitted(inputs) - true(inputs).detach()).square().mean().backward())
    assert all(torch.allclose(*pair, atol=0.05) for pair in zip(true.parameters(), fitted.parameters(), strict=True))
