"""All the packets in one window of samples: take the strongest, explain away its by-products, and look again."""

from collections.abc import Callable
from dataclasses import replace

from uavlit.monitor.finding.artefacts import doubts, with_spurs_doubted, without_copies
from uavlit.monitor.finding.bands import measure_band
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.cells import cells
from uavlit.monitor.finding.channels import channels
from uavlit.monitor.finding.floor import Floor
from uavlit.monitor.finding.gathering import gathered
from uavlit.monitor.finding.growing import grow
from uavlit.monitor.finding.merging import Regions
from uavlit.monitor.finding.naming import Named
from uavlit.monitor.finding.packets import Find, packets, whole
from uavlit.monitor.finding.profiles import looks, noise_peak
from uavlit.monitor.finding.region import LONG_ROWS, Region
from uavlit.monitor.finding.seeds import seeds
from uavlit.monitor.finding.spectrogram import BINS, ROW, Box, Spectrogram
from uavlit.monitor.finding.steady import plateau, without_steady_signals

FAINTEST = 0.15  # signal to noise; a seed that grows into less has found nothing
LONGEST_CLICK = 48  # samples
LONGEST_PAUSE_S = 0.1


def search(
    spectrogram: Spectrogram, floor: Floor, sample_rate_hz: float, overlap: int, name: Callable[[Find], Named]
) -> list[Find]:
    """The packets in a spectrogram, which is used up. `name` settles what only a label can.

    No pause within a packet is longer than half the samples by which the windows `overlap`.
    """
    canvas = Canvas(spectrogram, without_steady_signals(floor, spectrogram))
    always_on = [_take_cell(canvas, box) for box in cells(spectrogram, sample_rate_hz)]
    longest_pause_rows = int(min(LONGEST_PAUSE_S * sample_rate_hz, overlap / 2)) // ROW
    regions = {whole(canvas, region): region for region in _regions(canvas, longest_pause_rows)}
    if (filler := plateau(floor, [*always_on, *regions], spectrogram)) and (named := name(filler)).is_signal:
        always_on.append(named.find)
    clear = [find for find in regions if find.band.power > FAINTEST * find.band.noise and find.length > LONGEST_CLICK]
    kept = without_copies(always_on + clear, spectrogram)
    finds = [part for find in kept for part in (_packets(canvas, find, regions[find]) if find in regions else [find])]
    finds = gathered(finds, sample_rate_hz, name)
    if {(find.start, find.stop) for find in finds} != {(find.start, find.stop) for find in kept}:
        finds = without_copies(finds, spectrogram)  # a packet's copies show only now that it stands by itself
    return with_spurs_doubted(finds, canvas)


def _take_cell(canvas: Canvas, box: Box) -> Find:
    band = measure_band(canvas.zoom(box, in_part=box.length > LONG_ROWS), canvas.floor)
    canvas.take(box)
    return Find(0, len(canvas.spectrogram.samples), band)


def _packets(canvas: Canvas, find: Find, region: Region) -> list[Find]:
    parts = channels(canvas, region) or packets(canvas, region) or [find]
    return [replace(part, doubts=doubts(part, canvas.floor, canvas.spectrogram)) for part in parts]


def _is_in_glare(canvas: Canvas, region: Region) -> bool:
    """While a receiver clips, its products lie all over the band, and nothing faint can be believed."""
    is_faint = region.band.snr_db < 8 and not _may_clip(canvas, region)
    return is_faint and canvas.blinded[region.box.rows].mean() > 0.5


def _may_clip(canvas: Canvas, region: Region) -> bool:
    return bool(region.band.power > 3 * canvas.floor.noise.sum() / BINS)


def _stands_out(canvas: Canvas, region: Region) -> bool:
    """A seed in what a strong signal has left behind can grow into a box of mere noise."""
    box = region.box
    level = 1 + canvas.spectrum(box.start, box.stop)[box.bins].mean()
    return level > noise_peak(looks(box.length, box.width), 5) + FAINTEST


def _regions(canvas: Canvas, longest_pause_rows: int) -> list[Region]:
    regions = Regions(canvas)
    for seed in seeds(canvas):
        region = grow(canvas, seed, longest_pause_rows)
        if not _stands_out(canvas, region):
            canvas.explained.append(region.box)
            continue
        canvas.take(regions.add(region))
        if _may_clip(canvas, region):
            canvas.blind(region.box)
    return [region for region in regions.kept if not _is_in_glare(canvas, region)]
