"""Writing a model as ONNX."""

import json
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn

from uavlit.candidates import Candidates
from uavlit.models.detector import Detector
from uavlit.models.exported import FORMAT_VERSION
from uavlit.models.field import FieldModel
from uavlit.models.views import Views, views
from uavlit.models.wideband.detector import WidebandDetector
from uavlit.models.wideband.levels import Levels
from uavlit.results import FIELD_LABELS
from uavlit.signals.field.layout import RECORD_SAMPLES
from uavlit.signals.scenes import BINS
from uavlit.stft import BLOCK, RESOLUTIONS
from uavlit.storage import atomic_write

_ANY_BATCH = {0: "batch"}


def export_onnx(model: Detector | FieldModel | WidebandDetector, path: Path) -> None:
    """One file, whose metadata entry `uavlit` is JSON with the task, the label names and a detector's threshold.

    A detector maps float32 `spectra[batch, 1024, 2]`, at any gain, to `boxes`, `labels` and `confidence`. A field model
    maps the four `Views` to `chances[batch, labels]`. A wideband model maps the three `Levels` of one stretch of
    samples to its outputs on the three `GRIDS`.
    """
    if isinstance(model, Detector):
        program = _traced(model, torch.ones(2, BINS, 2), ["spectra"], Candidates._fields, _ANY_BATCH)
        about = {"labels": model.labels, "threshold": float(model.threshold)}
    elif isinstance(model, WidebandDetector):
        blocks = torch.export.Dim("blocks", min=1)
        rows = [BLOCK // resolution.row_samples for resolution in RESOLUTIONS]
        example = Levels(
            *(torch.ones(1, 1 + 4 * count, bins) for count, (_, bins) in zip(rows, RESOLUTIONS, strict=True))
        )
        shapes = Levels(*({1: count * blocks + 1} for count in rows))
        program = _traced(model, example, Levels._fields, [f"{name}_cells" for name in Levels._fields], shapes)
        about = {"threshold": float(model.threshold)}
    else:
        seen = views(torch.ones(2, RECORD_SAMPLES, dtype=torch.complex64), torch.full([2], RECORD_SAMPLES), torch)
        network = nn.Sequential(model, nn.Softmax(1)).eval()
        program = _traced(network, seen, Views._fields, ["chances"], Views(*[_ANY_BATCH] * len(seen)))
        about = {"labels": FIELD_LABELS}
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths in them
    program.model.metadata_props["uavlit"] = json.dumps({"format_version": FORMAT_VERSION, "task": model.task, **about})
    with atomic_write(path) as scratch:
        scratch.write_bytes(program.model_proto.SerializeToString())


def _traced(network: nn.Module, example: Any, inputs: Sequence[str], outputs: Sequence[str], shape: Any) -> Any:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        return torch.onnx.export(
            network, (example,), input_names=inputs, output_names=outputs, dynamic_shapes=(shape,), verbose=False
        )
