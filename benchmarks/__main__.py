"""`python -m benchmarks [NAME...]` prints each rate beside its baseline, as a Markdown table."""

import sys
from importlib import import_module
from pathlib import Path

NAMES = sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"timing", "peers"})

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"no benchmark is called {', '.join(unknown)}; choose from {', '.join(NAMES)}")
    print("| Work | Rate | Beside | Its rate | Ratio |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or NAMES:
        for row in import_module(f"benchmarks.{name}").measure():
            beside = f"{row.baseline_rate:,.5g} | {row.rate / row.baseline_rate:.3g}×" if row.baseline_rate else "|"
            print(f"| {row.work} | {row.rate:,.5g} {row.unit} | {row.baseline} | {beside} |", flush=True)
