"""`python -m uavlit` is the `uavlit` command."""

import sys

from uavlit.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
