"""A script that pickles a MATLAB file's numeric variables to stdout, or else the reason why it cannot.

It runs in a process of its own, because one wrong byte in a file can crash SciPy's reader.
"""

import math
import pickle
import sys
from pathlib import Path

import numpy as np
from scipy.io import matlab


def numeric_variables(path: Path, most_values: int) -> dict[str, np.ndarray] | str:
    with path.open("rb") as file:
        listed = [entry for entry in matlab.whosmat(file) if entry[2].startswith(("double", "single", "int", "uint"))]
        if sum(math.prod(shape) for _, shape, _ in listed) > most_values:
            return f"a MATLAB file may hold at most {most_values:,} values; save it with -v7.3"
        loaded = matlab.loadmat(file, variable_names=[key for key, _, _ in listed])
    # MATLAB stores whole doubles as small integers, which would pass for a fraction of full scale.
    return {
        key: loaded[key] * 1.0 if kind == "double" and loaded[key].dtype.kind in "iu" else loaded[key]
        for key, _, kind in listed
    }


if __name__ == "__main__":
    pickle.dump(numeric_variables(Path(sys.argv[1]), int(sys.argv[2])), sys.stdout.buffer, protocol=5)
