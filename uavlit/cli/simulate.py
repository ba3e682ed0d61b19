"""`uavlit simulate`: field scenes as annotated SigMF."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from uavlit.cli import options
from uavlit.errors import UserError
from uavlit.results import FIELD_LABELS

FEWEST_SAMPLES, MOST_SAMPLES = 2**15, 2**26  # a scene is made in memory, at about 50 bytes a sample
MOST_SNR_DB = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("output", help="a folder, or the name of the SigMF pair; with --count, a number is added to it")
    add("--count", type=int, default=1, help="how many recordings (default: 1)")
    add("--duration", type=float, metavar="SECONDS", help="of each recording (default: 262,144 samples)")
    add("--sample-rate", type=options.rate, default="2.4M", metavar="RATE", help="default: 2.4M")
    add("--center-frequency", type=options.frequency, metavar="HZ", help="such as 433.92M (default: none)")
    add("--datatype", default="cf32_le", help="a complex SigMF datatype, such as cu8 (default: cf32_le)")
    add("--snr", type=float, nargs=2, default=(5, 35), metavar=("LOW", "HIGH"), help="in dB, in band (default: 5 35)")
    add("--labels", nargs="+", type=str.upper, choices=FIELD_LABELS, metavar="LABEL", help=" ".join(FIELD_LABELS))
    add("--link", action="append", metavar="NAME", help="a known link in place of random signals; may be repeated")
    add("--links", type=Path, metavar="PATH", help="a TOML table of links to know, beside the usual")
    add("--seed", type=int, default=0, help="the same seed gives the same recordings (default: 0)")
    add("--overwrite", action="store_true", help="replace files that are already there")


def run(arguments: argparse.Namespace) -> None:
    from uavlit.recordings.annotations import pair_paths, write_sigmf
    from uavlit.recordings.datatypes import parse_datatype

    rate_hz, center_hz = arguments.sample_rate, arguments.center_frequency
    if not parse_datatype(arguments.datatype).is_complex:
        raise UserError(f"--datatype must be complex, such as cu8 or cf32_le, not {arguments.datatype}")
    if not 1 <= arguments.count <= 1_000_000:
        raise UserError(f"--count must be from 1 to 1,000,000, not {arguments.count}")
    if not all(abs(snr_db) <= MOST_SNR_DB for snr_db in arguments.snr):
        raise UserError(f"--snr must be within ±{MOST_SNR_DB} dB")
    if arguments.duration is not None and not FEWEST_SAMPLES <= arguments.duration * rate_hz <= MOST_SAMPLES:
        raise UserError(
            f"--duration must be from {FEWEST_SAMPLES / rate_hz:.3g} to {MOST_SAMPLES / rate_hz:.3g} s "
            f"at this sample rate ({FEWEST_SAMPLES:,} to {MOST_SAMPLES:,} samples)"
        )
    if arguments.link and arguments.labels:
        raise UserError("--link and --labels each choose what is on the air; give one of them")
    stems = _stems(arguments.output, arguments.count)
    there = (path for stem in stems for path in pair_paths(stem) if path.exists())
    if not arguments.overwrite and (existing := next(there, None)):
        raise UserError(f"{existing} is already there; give --overwrite to replace it")
    Path(stems[0]).parent.mkdir(parents=True, exist_ok=True)

    from uavlit.signals.draws import Draws
    from uavlit.signals.field.scenes import SCENE_SAMPLES, random_scene
    from uavlit.signals.link_scenes import link_scene, middle_hz, row_named
    from uavlit.signals.link_table import known_links

    links = [row_named(name, known_links(arguments.links)) for name in arguments.link or ()]
    center_hz = middle_hz(links[0]) if links and center_hz is None else center_hz
    samples = SCENE_SAMPLES if arguments.duration is None else round(arguments.duration * rate_hz)
    snr_db, shift_hz = (min(arguments.snr), max(arguments.snr)), center_hz or 0
    for number, stem in enumerate(stems):
        draws = Draws(arguments.seed, "simulate", number)
        if links:
            scene = link_scene(links, draws, samples, rate_hz, shift_hz, snr_db)
        else:
            scene = random_scene(draws, samples, rate_hz, snr_db, arguments.labels)
        truth = [replace(box, low_hz=box.low_hz + shift_hz, high_hz=box.high_hz + shift_hz) for box in scene.emissions]
        description = f"Simulated by uavlit: scene {number} of seed {arguments.seed}"
        print(write_sigmf(stem, scene.samples, rate_hz, center_hz, truth, arguments.datatype, description))


def _stems(output: str, count: int) -> list[str]:
    """One name for each recording. An output that ends in a slash is a folder."""
    from uavlit.recordings.annotations import pair_paths

    is_folder = output.endswith(os.sep) or Path(output).is_dir()
    stem = str(Path(output, "scene") if is_folder else pair_paths(output)[0].with_suffix(""))
    return [stem] if count == 1 else [f"{stem}_{number:04d}" for number in range(count)]
