"""Writing a detector as ONNX."""

import json
import logging
import warnings
from pathlib import Path

import torch

from uavlit.candidates import Candidates
from uavlit.models.detector import Detector
from uavlit.models.exported import FORMAT_VERSION
from uavlit.signals.scenes import BINS
from uavlit.storage import atomic_write


def export_onnx(detector: Detector, path: Path) -> None:
    """One file that maps float32 `spectra[batch, 1024, 2]`, at any gain, to `boxes`, `labels` and `confidence`.

    The metadata entry `uavlit` is JSON with the label names and the validated threshold.
    """
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            detector,
            (torch.ones(2, BINS, 2),),
            input_names=["spectra"],
            output_names=Candidates._fields,
            dynamic_shapes=({0: "batch"},),
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths in them
    about = {"format_version": FORMAT_VERSION, "labels": detector.labels, "threshold": float(detector.threshold)}
    program.model.metadata_props["uavlit"] = json.dumps(about)
    with atomic_write(path) as scratch:
        scratch.write_bytes(program.model_proto.SerializeToString())
