"""A detector that was exported to ONNX, run without torch."""

import json
from pathlib import Path

import numpy as np
import onnxruntime

from uavlit.candidates import Candidates
from uavlit.errors import UserError
from uavlit.models.detecting import Detecting

FORMAT_VERSION = 1

onnxruntime.disable_telemetry_events()


class ExportedDetector(Detecting):
    task = "detection"
    spectra_at_once = 16  # more would spill out of the processor's cache

    def __init__(self, path: Path) -> None:
        graph = path.read_bytes()
        try:
            self.session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
            about = json.loads(self.session.get_modelmeta().custom_metadata_map["uavlit"])
        except Exception as error:
            raise UserError(f"{path} is not a detector from `uavlit export`, or is truncated or damaged") from error
        if about["format_version"] > FORMAT_VERSION:
            raise UserError(f"{path} was exported by a newer uavlit: upgrade uavlit")
        self.labels, self.threshold = tuple(about["labels"]), about["threshold"]

    def candidates(self, parts: np.ndarray) -> Candidates:
        return Candidates(*self.session.run(None, {"spectra": parts}))
