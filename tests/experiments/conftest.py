import pytest


@pytest.fixture
def quick():
    """Overrides for a detector that trains in a moment, with the fewest studies."""
    sizes = ["dataset.train_size=16", "dataset.val_size=8", "dataset.batch_size=8", "trainer.max_epochs=1"]
    return [*sizes, "studies.scenes=4", "studies.table_snrs_db=[10]", "trainer.enable_progress_bar=false"]


@pytest.fixture
def bare(quick):
    """The same with no studies at all, since their figures take most of a tiny run's time."""
    return [*(override for override in quick if "studies" not in override), "studies=null", "logger=csv"]
