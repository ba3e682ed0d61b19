from types import SimpleNamespace

import pytest
import torch

from uavlit.data.scenes import MultiSignalData, SingleSignalData
from uavlit.signals.scenes import SceneGenerator


def scenes(kind=MultiSignalData, **options):
    return kind(SceneGenerator(), [0.0], **{"train_size": 21, "val_size": 5, "batch_size": 10, **options})


def marks(loader):
    """One number that tells each scene apart."""
    return [mark for batch in loader for mark in batch.spectra[:, 7].real.tolist()]


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
@pytest.mark.parametrize("fixed", [False, True])
def test_workers_do_not_change_the_data(fixed):
    alone, helped = (marks(scenes(fixed=fixed, num_workers=workers).train_dataloader(1)) for workers in (0, 2))
    assert alone == helped
    assert len(set(alone)) == 21


def test_epochs_splits_and_seeds_are_disjoint():
    data = scenes()
    loaders = [
        data.train_dataloader(0),
        data.train_dataloader(1),
        data.val_dataloader(),
        scenes(seed=1).val_dataloader(),
    ]
    seen = [mark for loader in loaders for mark in marks(loader)]
    assert len(set(seen)) == len(seen) == 52


def test_a_fixed_set_is_shuffled_and_bags_take_their_own_share_of_it():
    first, second = (marks(scenes(fixed=True, train_size=40).train_dataloader(epoch)) for epoch in (0, 1))
    assert first != second
    assert set(first) == set(second)
    bags = [
        [set(marks(scenes(fixed=True, train_size=40, share=0.6, bag=bag).train_dataloader(epoch))) for epoch in (0, 1)]
        for bag in (0, 1)
    ]
    assert bags[0][0] == bags[0][1] != bags[1][0]
    assert all(len(bag[0]) == 24 and bag[0] < set(first) for bag in bags)


def test_processes_share_every_example_exactly_once_in_equally_many_steps():
    loaders = []
    for rank in range(2):
        data = scenes()
        data.trainer = SimpleNamespace(global_rank=rank, world_size=2, strategy=SimpleNamespace(root_device="cpu"))
        loaders.append(data.train_dataloader(0))
    assert len(loaders[0]) == len(loaders[1]) == 2
    assert len(set(marks(loaders[0]) + marks(loaders[1]))) == 21


def test_single_signals_come_in_equal_numbers():
    labels = torch.cat(
        [batch.labels for batch in scenes(SingleSignalData, train_size=50, fixed=True).train_dataloader()]
    )
    assert labels[:, 0].bincount().tolist() == [10] * 5
    assert (labels[:, 1:] == -1).all()
