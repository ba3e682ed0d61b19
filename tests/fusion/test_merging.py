import numpy as np
import pytest

from uavlit.boxes import iou
from uavlit.fusion.grouping import overlapping_pairs
from uavlit.fusion.merging import ACCEPTED, merge


def scattered(seed, axes, count=80):
    random = np.random.default_rng(seed)
    low = random.uniform(0, 30, (count, axes))
    boxes = np.stack([low, low + random.uniform(1, 25, (count, axes))], axis=-1).reshape(count, -1)
    return boxes, random.integers(3, size=count), random.integers(1, 11, count) / 10, random.integers(6, size=count)


@pytest.mark.parametrize("axes", [1, 2])
@pytest.mark.parametrize("least", [0, 0.3, 0.7])
def test_the_sweep_finds_every_overlapping_pair(axes, least):
    boxes = scattered(0, axes)[0]
    first, second, _ = overlapping_pairs(boxes, least)
    expected = np.argwhere(np.triu(iou(boxes[:, None], boxes[None]) > least, 1)).tolist()
    assert expected and sorted(np.column_stack([first, second]).tolist()) == expected


@pytest.mark.parametrize("axes", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_decisions_and_the_numbers_of_nodes_do_not_matter(seed, axes):
    boxes, labels, confidence, nodes = scattered(seed, axes)
    order = np.random.default_rng(seed).permutation(len(boxes))
    plain = merge(boxes, labels, confidence, nodes)
    shuffled = merge(boxes[order], labels[order], confidence[order], 5 - nodes[order])
    assert np.array_equal(plain.boxes, shuffled.boxes) and np.array_equal(plain.labels, shuffled.labels)
    assert np.array_equal(plain.confidence(6), shuffled.confidence(6))
    assert np.array_equal(plain.group[order], shuffled.group)


def test_bursts_on_one_channel_stay_apart_and_labels_need_not_agree():
    boxes = np.array([[0, 1, 10, 20], [0.1, 1, 10, 21], [0, 1.1, 9, 20], [1.2, 2, 10, 20]])
    groups = merge(boxes, np.array([1, 1, 2, 2]), np.array([0.8, 0.9, 0.6, 0.7]), np.array([0, 1, 2, 0]))
    assert groups.group.tolist() == [0, 0, 0, 1]
    assert (groups.labels.tolist(), groups.support.tolist(), groups.leader.tolist()) == ([1, 2], [3, 1], [1, 3])


def test_only_nodes_that_listened_count_against_a_group():
    boxes = np.array([[0.0, 1, 10, 20], [5, 6, 10, 20]])
    groups = merge(boxes, np.zeros(2, int), np.full(2, 0.6), np.zeros(2, int))
    alone, among_six = groups.confidence(np.array([1, 6]))
    assert alone == pytest.approx(0.6) and among_six < ACCEPTED


def test_a_caller_may_bring_its_own_groups():
    boxes = np.array([[0.0, 2], [10, 12], [0, 2]])
    groups = merge(boxes, np.zeros(3, int), np.full(3, 0.9), np.arange(3), group=np.array([7, 7, 9]))
    assert groups.boxes == pytest.approx(np.array([[5, 7], [0, 2]]))


def test_no_decisions_make_no_groups():
    groups = merge(np.zeros((0, 4)), np.zeros(0, int), np.zeros(0), np.zeros(0, int))
    assert groups.boxes.shape == (0, 4) and groups.confidence(6).shape == (0,)
