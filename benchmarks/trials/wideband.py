"""Box precision, recall and F1 of `uavlit.scan` on scenes that uavlit did not make.

`benchmarks.trials.torchsig_scenes` and `benchmarks.trials.real_bursts` write the folders. A box is right at a
time-frequency IoU over 0.5 with a true box not yet matched, whatever its label; every other box is false.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

import uavlit
from benchmarks.trials import real_bursts
from benchmarks.trials.scenes import Box, read_truth
from uavlit.boxes import iou

RIGHT_IOU = 0.5


class Score(NamedTuple):
    """`truths` pairs each true box with whether it was found, and `reported` counts the scan's boxes."""

    scenes: int
    reported: int
    truths: list[tuple[Box, bool]]

    def figures(self) -> tuple[float, float, float]:
        """Precision, recall and F1, from the counts summed over the scenes."""
        right, true = sum(is_found for _, is_found in self.truths), len(self.truths)
        return right / max(self.reported, 1), right / max(true, 1), 2 * right / max(self.reported + true, 1)


def _edges(boxes: list) -> np.ndarray:
    return np.reshape([(box.start_s, box.end_s, box.low_hz, box.high_hz) for box in boxes], (-1, 4))


def matched(truths: list[Box], reported: list) -> list[bool]:
    """Whether each true box is found. A box serves once, and the pairs that overlap most are matched first."""
    overlaps, is_found = iou(_edges(truths)[:, None], _edges(reported)), [False] * len(truths)
    while overlaps.max(initial=0) > RIGHT_IOU:
        row, column = np.unravel_index(overlaps.argmax(), overlaps.shape)
        overlaps[row] = overlaps[:, column] = 0
        is_found[row] = True
    return is_found


def score(folder: Path) -> Score:
    paths, reported, truths = sorted(folder.glob("*.cf32")), 0, []
    for path in paths:
        sample_rate_hz, boxes = read_truth(path)
        emissions = list(uavlit.scan(path, sample_rate_hz, datatype="cf32"))
        reported += len(emissions)
        truths += zip(boxes, matched(boxes, emissions), strict=True)
    return Score(len(paths), reported, truths)


def _print_recalls(name: str, result: Score) -> None:
    groups = defaultdict(list)
    for box, is_found in result.truths:
        floor_db = box.snr_db // 5 * 5
        groups[0, floor_db, f"{floor_db:g} to {floor_db + 5:g} dB"].append(is_found)
        groups[1, 0, box.kind].append(is_found)
    print(f"\n| {name} | True boxes | Recall |\n|---|---|---|")
    for (*_, group), verdicts in sorted(groups.items()):
        print(f"| {group} | {len(verdicts)} | {np.mean(verdicts):.3f} |")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="with none, the real bursts' test set is made afresh")
    parser.add_argument("--details", action="store_true", help="also print the recall by SNR and by kind")
    options = parser.parse_args(arguments)
    for folder in options.folders:
        if not any(folder.glob("*.cf32")):
            parser.error(f"{folder} holds no scenes (NNN.cf32 with NNN.json)")
    results = [(folder.name, score(folder)) for folder in options.folders]
    if not results:
        print("TorchSig is skipped: give the folders that `python -m benchmarks.trials.torchsig_scenes` writes.")
        if not real_bursts.RECORDINGS.is_dir():
            print(f"Real bursts are skipped: {real_bursts.ABSENT}.")
            return
        with tempfile.TemporaryDirectory() as scratch:
            results = [("real_bursts", score(real_bursts.write_scenes(Path(scratch))))]
    print("| Set | Scenes | True boxes | Reported | Precision | Recall | F1 |\n|---|---|---|---|---|---|---|")
    for name, result in results:
        figures = " | ".join(f"{figure:.3f}" for figure in result.figures())
        print(f"| {name} | {result.scenes} | {len(result.truths)} | {result.reported} | {figures} |")
    if options.details:
        for name, result in results:
            _print_recalls(name, result)


if __name__ == "__main__":
    main()
