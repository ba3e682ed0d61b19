"""All the packets in one window of samples: take the strongest, explain away its by-products, and look again."""

from collections.abc import Callable
from dataclasses import replace

from uavlit.monitor.finding.artefacts import doubts, with_combs_doubted, without_copies
from uavlit.monitor.finding.bands import measure_band
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.cells import cells
from uavlit.monitor.finding.floor import Floor
from uavlit.monitor.finding.gathering import gathered
from uavlit.monitor.finding.growing import grow
from uavlit.monitor.finding.merging import Regions
from uavlit.monitor.finding.naming import Named
from uavlit.monitor.finding.packets import Find, packets, whole
from uavlit.monitor.finding.profiles import looks, noise_peak
from uavlit.monitor.finding.region import Region
from uavlit.monitor.finding.seeds import seeds
from uavlit.monitor.finding.spectrogram import ROW, Spectrogram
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
    always_on = []
    for box in cells(spectrogram, sample_rate_hz):
        always_on.append(Find(0, len(spectrogram.samples), measure_band(canvas.zoom(box), canvas.floor)))
        canvas.take(box)
    longest_pause_rows = int(min(LONGEST_PAUSE_S * sample_rate_hz, overlap / 2)) // ROW
    regions = {whole(canvas, region): region for region in _regions(canvas, longest_pause_rows)}
    if (filler := plateau(floor, [*always_on, *regions], spectrogram)) and (named := name(filler)).is_signal:
        always_on.append(named.find)
    clear = [find for find in regions if find.band.power > FAINTEST * find.band.noise and find.length > LONGEST_CLICK]
    kept, finds = without_copies(always_on + clear, spectrogram), []
    for find in kept:
        if find in regions:
            parts = packets(canvas, regions[find]) or [find]
            finds += [replace(part, doubts=doubts(part, canvas.floor, spectrogram)) for part in parts]
        else:
            finds.append(find)
    finds = gathered(finds, sample_rate_hz, name)
    if set(finds) != set(kept):
        finds = without_copies(finds, spectrogram)
    return with_combs_doubted(finds, len(spectrogram.samples))


def _is_in_glare(canvas: Canvas, region: Region) -> bool:
    """While a receiver clips, its products lie all over the band, and nothing faint can be believed."""
    return (
        region.band.snr_db < 8
        and region.band.power < canvas.floor.noise.mean() * 3
        and canvas.blinded[region.box.rows].mean() > 0.5
    )


def _stands_out(canvas: Canvas, region: Region) -> bool:
    """A seed in what a strong signal has left behind can grow into a box of mere noise."""
    box = region.box
    level = 1 + canvas.spectrum(box.start, box.stop)[box.bins].mean()
    return level > noise_peak(looks(box.length, box.width), 5) + FAINTEST


def _regions(canvas: Canvas, longest_pause_rows: int) -> list[Region]:
    regions, noise = Regions(canvas), canvas.floor.noise.mean()
    for seed in seeds(canvas):
        region = grow(canvas, seed, longest_pause_rows)
        if not _stands_out(canvas, region):
            canvas.explained.append(region.box)
            continue
        canvas.take(regions.add(region))
        if region.band.power > 3 * noise:
            canvas.blind(region.box)
    return [region for region in regions.kept if not _is_in_glare(canvas, region)]
