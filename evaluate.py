"""Run the studies of a trained model. `python evaluate.py --help` lists the config groups."""

import sys

from uavlit.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["evaluate", *sys.argv[1:]]))
