"""Models that were exported to ONNX, run without torch."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from uavlit.candidates import Candidates
from uavlit.errors import UserError
from uavlit.models.classifying import Classifying
from uavlit.models.detecting import Detecting
from uavlit.models.views import Views
from uavlit.models.wideband.decoding import Locating
from uavlit.models.wideband.levels import Levels

FORMAT_VERSION = 1
_SPECTRA_A_RUN = 8  # more would spill out of a core's cache

onnxruntime.disable_telemetry_events()


def load_exported(path: Path) -> "ExportedDetector | ExportedField | ExportedWideband":
    graph = path.read_bytes()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the operators are too small to share, so cores take whole spectra
    try:
        session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        about = json.loads(session.get_modelmeta().custom_metadata_map["uavlit"])
    except Exception as error:
        raise UserError(f"{path} is not a model from `uavlit export`, or is truncated or damaged") from error
    if about["format_version"] > FORMAT_VERSION:
        raise UserError(f"{path} was exported by a newer uavlit: upgrade uavlit")
    if about.get("task") == "wideband":
        return ExportedWideband(session, about["threshold"])
    return ExportedField(session) if about.get("task") == "field" else ExportedDetector(session, about)


class ExportedField(Classifying):
    task = "field"

    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self.session = session

    def chances(self, seen: Views) -> np.ndarray:
        return self.session.run(None, seen._asdict())[0]


class ExportedWideband(Locating):
    task = "wideband"

    def __init__(self, session: onnxruntime.InferenceSession, threshold: float) -> None:
        self.session, self.threshold = session, threshold

    def cells(self, seen: Levels) -> list[np.ndarray]:
        return self.session.run(None, seen._asdict())


class ExportedDetector(Detecting):
    task = "detection"

    def __init__(self, session: onnxruntime.InferenceSession, about: dict[str, Any]) -> None:
        self.session, self.labels, self.threshold = session, tuple(about["labels"]), about["threshold"]

    def candidates(self, parts: np.ndarray) -> Candidates:
        if len(parts) <= _SPECTRA_A_RUN:
            return Candidates(*self.session.run(None, {"spectra": parts}))
        pieces = np.split(parts, range(_SPECTRA_A_RUN, len(parts), _SPECTRA_A_RUN))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return Candidates(*map(np.concatenate, zip(*pool.map(self.candidates, pieces), strict=True)))
