import math

import pytest
import torch

from uavlit import Detection
from uavlit.candidates import Candidates
from uavlit.metrics.detection import DetectionScore


def scored(candidates, boxes, labels, **options):
    metric = DetectionScore(**options)
    metric.update(candidates, boxes, labels)
    return metric.compute()


def crowded_scenes(seed, axes=1, scenes=40, rows=9, signals=4):
    """Overlapping signals, several candidates near each, tied confidences and padding on both sides."""
    torch.manual_seed(seed)
    low = torch.rand(scenes, signals, axes) * 3
    boxes = torch.stack([low, low + 10], dim=-1).flatten(2)
    labels = torch.randint(-1, 2, (scenes, signals))
    near = boxes[:, torch.randint(signals, (rows,))] + torch.randn(scenes, rows, 2 * axes) * 0.7
    confidence = torch.stack([torch.randperm(12)[:rows] for _ in range(scenes)]) / 16
    return Candidates(near, torch.randint(2, (scenes, rows)), confidence), boxes, labels


def naive_counts(candidates, boxes, labels, threshold, only=None):
    def overlap(a, b):
        shared = math.prod(max(0, min(a[i + 1], b[i + 1]) - max(a[i], b[i])) for i in range(0, len(a), 2))
        sizes = [math.prod(box[i + 1] - box[i] for i in range(0, len(box), 2)) for box in (a, b)]
        return shared / (sum(sizes) - shared)

    right = wrong = missed = 0
    for *rows, true_boxes, true_labels in zip(*(part.tolist() for part in (*candidates, boxes, labels)), strict=True):
        free = [(b, k) for b, k in zip(true_boxes, true_labels, strict=True) if k >= 0 and only in (None, k)]
        for box, label, confidence in sorted(zip(*rows, strict=True), key=lambda row: -row[2]):
            if confidence >= threshold and only in (None, label):
                fitting = [signal for signal in free if signal[1] == label and overlap(box, signal[0]) > 0.65]
                if fitting:
                    free.remove(max(fitting, key=lambda signal: overlap(box, signal[0])))
                right, wrong = right + bool(fitting), wrong + (not fitting)
        missed += len(free)
    return right / (right + wrong), right / (right + missed), 2 * right / (2 * right + wrong + missed)


def test_the_papers_worked_example():
    """Three signals; predictions with IoU 0.772 and 1, one on empty spectrum and one that overlaps too little."""
    boxes, labels = torch.tensor([[[100.0, 200], [400, 450], [700, 800]]]), torch.tensor([[0, 1, 2]])
    predictions = [("ASK", 100, 177.2), ("DSB", 280, 300), ("FSK", 400, 450), ("QAM", 750, 830)]
    score = scored(Candidates.from_detections([[Detection(*p, 0.9) for p in predictions]]), boxes, labels)
    assert [float(score[name]) for name in ("precision", "recall", "f1")] == pytest.approx([2 / 4, 2 / 3, 4 / 7])


@pytest.mark.parametrize("axes", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_a_plain_loop(seed, axes):
    batch = crowded_scenes(seed, axes)
    score = scored(*batch, classes=2, threshold=0.25)
    names = ("precision", "recall", "f1")
    assert [float(score[name]) for name in names] == pytest.approx(naive_counts(*batch, 0.25))
    for label in range(2):
        assert [float(score[f"class_{n}"][label]) for n in names] == pytest.approx(naive_counts(*batch, 0.25, label))
    curve = [naive_counts(*batch, step / 16) for step in range(11, 0, -1)]
    assert score["curve_precision"][1:-1].tolist() == pytest.approx([point[0] for point in curve])
    assert float(score["best_f1"]) == pytest.approx(max(point[2] for point in curve))
    assert naive_counts(*batch, float(score["best_threshold"]))[2] == pytest.approx(float(score["best_f1"]))
    recalls = [0] + [point[1] for point in curve]
    area = sum(point[0] * (point[1] - before) for point, before in zip(curve, recalls, strict=False))
    assert float(score["average_precision"]) == pytest.approx(area)


def test_an_iou_equal_to_the_threshold_is_a_miss():
    candidates = Candidates.from_detections([[Detection("ASK", 0, 75, 0.9)]])
    truth = torch.tensor([[[0.0, 100]]]), torch.tensor([[0]])
    assert scored(candidates, *truth, iou_threshold=0.75)["f1"] == 0
    assert scored(candidates, *truth, iou_threshold=0.74)["f1"] == 1


def test_batches_add_up():
    candidates, boxes, labels = crowded_scenes(0)
    metric = DetectionScore()
    for part in (slice(25, None), slice(0, 25)):
        metric.update(Candidates(*(values[part] for values in candidates)), boxes[part], labels[part])
    torch.testing.assert_close(metric.compute(), scored(candidates, boxes, labels))


@pytest.mark.parametrize(("rows", "signals"), [(0, 2), (3, 0), (3, 2)])
def test_nothing_detected_scores_zero(rows, signals):
    candidates = Candidates(torch.zeros(2, rows, 2), torch.zeros(2, rows, dtype=torch.long), torch.zeros(2, rows))
    score = scored(candidates, torch.ones(2, signals, 2), torch.zeros(2, signals, dtype=torch.long))
    assert score["f1"] == score["best_f1"] == score["average_precision"] == 0
    assert 0 <= score["best_threshold"] <= 1
