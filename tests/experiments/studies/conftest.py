import csv
import json
from types import SimpleNamespace

import pytest
import torch
from hydra.utils import instantiate
from omegaconf import OmegaConf

from uavlit.candidates import Candidates
from uavlit.experiments.overrides import CONF
from uavlit.reports.report import Report
from uavlit.signals.scenes import SceneGenerator


class RememberingGenerator(SceneGenerator):
    def clean(self, *arguments, **options):
        self.latest = super().clean(*arguments, **options)
        return self.latest


class Oracle(torch.nn.Module):
    """A detector whose scores are known: it is told the truth, but calls every QAM an ASK and doubts every SSB."""

    def __init__(self, generator):
        super().__init__()
        self.generator, self.threshold, self.weights = generator, 0.5, torch.nn.Parameter(torch.zeros(7))

    def forward(self, spectra):
        _, boxes, labels = self.generator.latest
        confidence = torch.where(labels == 4, 0.1, 0.9) * (labels >= 0)
        return Candidates(boxes, torch.where(labels == 2, 0, labels).clamp(min=0), confidence)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Run `studies`, or `fusion_studies` with a rule, on the oracle, as the shipped config sets them up."""

    def run(name, *rule, thorough=True, **settings):
        config = OmegaConf.merge(OmegaConf.load(CONF / "studies/detection.yaml"), {"thorough": thorough})
        data, report = SimpleNamespace(scenes=RememberingGenerator()), Report(tmp_path_factory.mktemp(name))
        oracle = Oracle(data.scenes)
        instantiate(config[name], scenes=60, **settings)(*rule, [oracle] if rule else oracle, data, report)
        report.finish()
        tables = {path.stem: path.read_text().splitlines() for path in report.folder.glob("tables/*.csv")}
        return SimpleNamespace(
            metrics=json.loads((report.folder / "metrics.json").read_text()),
            tables={name: list(csv.DictReader(lines)) for name, lines in tables.items()},
            figures={path.stem for path in report.figures},
        )

    return run
