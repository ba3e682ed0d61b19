"""Where the detector predicts, and what its five numbers for each cell mean. Torch is not needed here."""

from typing import NamedTuple

import numpy as np

OUTPUTS = 5  # a logit; the centre's shift and the log width, in cells; the steps since the start and until the end
HORIZON = 6  # steps; a start or an end that is further off is given as this far
NARROWEST = 1 / 512  # cycles a sample; a tone's box


class Grid(NamedTuple):
    """Cells of `step_samples` by 1 / `cells` of the band, for the emissions whose width is between the two `widths`.

    All cells have one area, so a narrow signal is followed in fine steps of frequency and a wide one in fine steps of
    time. The cells along an emission's centre frequency each give its band, and its ends if they are near.
    """

    step_samples: int
    cells: int
    widths: tuple[float, float]

    def boxes(self, outputs: np.ndarray, step: np.ndarray, cell: np.ndarray) -> np.ndarray:
        """`[n, 4]` of start and stop in samples and of the band in cycles a sample, from those cells' `[n, 5]`."""
        _, shift, log_width, since, until = outputs.clip(-8, 8).T
        times = (step + 0.5 - np.sinh(since) / 2, step + 0.5 + np.sinh(until) / 2)
        edges = (cell + 0.5 + shift - np.exp(log_width), cell + 0.5 + shift + np.exp(log_width))
        return np.stack(
            [*(time * self.step_samples for time in times), *(edge / self.cells - 0.5 for edge in edges)], 1
        )


GRIDS = Grid(512, 8, (1 / 7, 2)), Grid(2048, 32, (1 / 56, 1 / 7)), Grid(8192, 128, (0, 1 / 56))
