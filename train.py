"""Train a model. `python train.py --help` lists the config groups."""

import sys

from uavlit.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
