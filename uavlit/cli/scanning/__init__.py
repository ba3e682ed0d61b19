"""The parts of `uavlit scan`."""
