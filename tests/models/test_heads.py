import math
from functools import partial

import pytest
import torch

from uavlit.boxes import iou
from uavlit.candidates import Candidates
from uavlit.models.detector import suppress
from uavlit.models.heads.dense import DenseHead
from uavlit.models.heads.paper import PaperHead


def test_the_papers_loss_is_equation_3_with_the_wider_signal_as_target():
    head = PaperHead(channels=1, cells=1, classes=5, hidden=4)
    outputs = torch.zeros(1, 16, 11)
    outputs[0, 2] = torch.tensor([0.9, 0.05, 0.3, 0.5, math.sqrt(16 / 1024), 0.8, 0.1, 0.0, 0.6, 0.0, 0.0])
    outputs[0, 9, 2] = 0.4
    boxes, labels = torch.tensor([[[128.0, 138.0], [140.0, 172.0], [0.0, 0.0]]]), torch.tensor([[4, 2, -1]])
    place = 5 * ((0.5 - 28 / 64) ** 2 + (math.sqrt(16 / 64) - math.sqrt(32 / 64)) ** 2)
    confidence = (0.8 - 0.5) ** 2 + 0.5 * (0.3**2 + 0.4**2)  # bins 152 to 168 cover half of the signal
    classes = 0.1**2 + 0.4**2
    assert head.loss(outputs, boxes, labels).item() == pytest.approx(place + confidence + classes, rel=1e-5)


@pytest.mark.parametrize("make", [partial(DenseHead, width=4, dilations=[]), partial(PaperHead, hidden=4)])
def test_outputs_that_minimise_the_loss_decode_to_the_truth(make):
    torch.manual_seed(0)
    head = make(channels=4, cells=32, classes=5)
    squash = torch.sigmoid if isinstance(head, PaperHead) else torch.clone
    free = torch.zeros_like(head(torch.zeros(1, 4, 32))).requires_grad_()
    boxes, labels = torch.tensor([[[200.0, 212.0], [400.0, 580.0]]]), torch.tensor([[4, 1]])
    optimiser = torch.optim.Adam([free], 0.1)
    for step in range(300):
        optimiser.param_groups[0]["lr"] = 0.2 * (1 - step / 300)
        optimiser.zero_grad()
        head.loss(squash(free), boxes, labels).backward()
        optimiser.step()
    found = sorted(suppress(head.decode(squash(free))).to_detections(0.5)[0], key=lambda one: one.low)
    assert [one.label for one in found] == ["SSB", "FSK"]
    assert iou(torch.tensor([[one.low, one.high] for one in found]), boxes[0]).min() > 0.85


def test_suppression_keeps_the_surest_reading_of_each_signal():
    boxes = torch.tensor([[[10.0, 30.0], [12.0, 31.0], [11.0, 30.0], [30.0, 50.0]]])
    kept = suppress(Candidates(boxes, torch.tensor([[0, 0, 1, 0]]), torch.tensor([[0.9, 0.8, 0.7, 0.6]])))
    assert kept.confidence[0].tolist() == pytest.approx([0.9, 0.0, 0.0, 0.6])
