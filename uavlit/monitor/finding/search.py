"""All the packets in one window of samples: take the strongest, explain away its by-products, and look again."""

from dataclasses import replace

from uavlit.monitor.finding.artefacts import is_doubtful, without_copies
from uavlit.monitor.finding.canvas import Canvas
from uavlit.monitor.finding.floor import estimate_floor
from uavlit.monitor.finding.growing import Region, grow, zoom_in
from uavlit.monitor.finding.merging import belong_together, is_fringe
from uavlit.monitor.finding.packets import Find, packets
from uavlit.monitor.finding.seeds import seeds
from uavlit.monitor.finding.spectrogram import ROW, Box, Spectrogram
from uavlit.monitor.finding.steady import plateau, without_steady_signals

FAINTEST = 0.15  # signal to noise; a seed that grows into less has found nothing


def search(spectrogram: Spectrogram, longest_pause: int) -> list[Find]:
    """The packets in a spectrogram, which is used up. Pulses over `longest_pause` samples apart are never joined."""
    floor = estimate_floor(spectrogram.power)
    canvas = Canvas(spectrogram, without_steady_signals(floor, spectrogram))
    explained: list[Box] = []
    regions: list[Region] = []
    for seed in seeds(canvas, explained):
        region = grow(canvas, seed, longest_pause // ROW)
        if region.band.power < FAINTEST * region.band.noise:
            region = replace(region, extent=seed)
        elif not any(is_fringe(region, other) for other in regions):
            while parts := [other for other in regions if belong_together(other, region)]:
                regions = [other for other in regions if all(other is not part for part in parts)]
                region = _merged(canvas, region, parts)
            regions.append(region)
        canvas.take(region.extent)
        explained.append(region.extent)
    finds = without_copies([find for region in regions for find in packets(canvas, region)], spectrogram)
    finds = [replace(find, doubtful=is_doubtful(find, floor)) for find in finds]
    wide = plateau(floor, len(spectrogram.samples))
    return [*finds, wide] if wide and wide.energy > sum(find.energy for find in finds) else finds


def _merged(canvas: Canvas, region: Region, parts: list[Region]) -> Region:
    box, extent = region.box, region.extent
    for part in parts:
        canvas.give_back(part.extent)
        box, extent = box.hull(part.box), extent.hull(part.extent)
    return zoom_in(canvas, box, extent, min(one.blur for one in (region, *parts)))
