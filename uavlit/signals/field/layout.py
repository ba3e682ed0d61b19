"""The shape of a record: one emission at its own bandwidth, whether simulated or cut from a recording."""

WINDOWS = 8  # from an emission that is too long for one record
WINDOW_SAMPLES = 512
RECORD_SAMPLES = WINDOWS * WINDOW_SAMPLES
BOX_WIDTH = 0.5  # of a record's sample rate
