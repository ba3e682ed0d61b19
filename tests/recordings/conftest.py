import resource
import signal
from pathlib import Path

import pytest

SPARE_BYTES, CPU_S = 2**30, 60


@pytest.fixture(autouse=True)
def capped():
    """Every reader is tested, and fuzzed, under a cap on memory and on processor time."""
    if not (usage := Path("/proc/self/statm")).exists():
        yield
        return
    limits = resource.getrlimit(resource.RLIMIT_AS)
    used_bytes = int(usage.read_text().split()[0]) * resource.getpagesize()
    handler = signal.signal(signal.SIGPROF, lambda *_: pytest.fail(f"reading took over {CPU_S} s of processor time"))
    resource.setrlimit(resource.RLIMIT_AS, (used_bytes + SPARE_BYTES, limits[1]))
    signal.setitimer(signal.ITIMER_PROF, CPU_S)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    resource.setrlimit(resource.RLIMIT_AS, limits)
    signal.signal(signal.SIGPROF, handler)
