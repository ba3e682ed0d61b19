"""A stream whose terminal closes."""

import os
import pty
import signal
import time

import pytest

STREAM = "-", "--datatype", "cu8", "--sample-rate", "1M", "--csv", "out.csv", "--report", "out.html"


def feed(process, samples):
    process.stdin.write(samples)
    process.stdin.flush()


def packets(folder):
    assert (folder / "out.html").stat().st_size
    return len((folder / "out.csv").read_text().splitlines()) - 1


@pytest.mark.parametrize("opened", [pty.openpty, os.pipe], ids=["terminal", "tee"])
def test_sighup_keeps_the_files_though_nothing_can_be_printed(start_scan, hopper_bytes, tmp_path, opened):
    screen, output = opened()
    process = start_scan(
        *STREAM, stdout=output, stderr=output, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    )
    os.close(output)
    os.read(screen, 1)
    os.close(screen)
    feed(process, hopper_bytes * 21)
    while process.poll() is None:  # the shell sends one and the terminal another, at any moment
        process.send_signal(signal.SIGHUP)
        time.sleep(0.005)
    assert process.returncode == 130 and packets(tmp_path) > 400


def test_under_nohup_the_stream_goes_on(start_scan, hopper_bytes, tmp_path):
    process = start_scan(*STREAM, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    process.stdout.readline()
    process.send_signal(signal.SIGHUP)
    process.communicate(hopper_bytes * 3)
    assert process.returncode == 0 and packets(tmp_path) == 3 * 24
