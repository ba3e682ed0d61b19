import contextlib
import re
from pathlib import Path

import numpy as np
import pytest

from uavlit.errors import UserError
from uavlit.signals.link_scenes import link_transmitters, middle_hz, row_named
from uavlit.signals.link_table import MAX_BYTES, KnownLink, known_links

ROW = '[[link]]\nname = "FrSky D16"\nis_uav = true\nlabels = ["FSK"]\nbandwidth_mhz = [0.2, 0.3]\nduration_ms = 3\n'


@pytest.fixture
def read(tmp_path):
    def read_table(content):
        (tmp_path / "own.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return known_links(tmp_path / "own.toml")

    return read_table


def test_a_users_row_replaces_its_namesake_as_windows_saves_it(read):
    rows = read("\ufeff" + ROW.replace("\n", "\r\n").replace("FrSky ", "FrSky\u00a0"))
    assert len(rows) == len(known_links()) and rows[0].duration_ms == (3, 3)


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "one or more rows"),
        (ROW.replace("[[link]]", "[link]"), "one or more rows"),
        (ROW.replace("= 3", "= 3,5"), "line 6"),
        (ROW.replace("duration_ms", "duration"), "key 'duration': no such key"),
        (ROW + ROW.replace("is_uav = true\n", ""), "link 2, key 'is_uav': Field required"),
        (ROW.replace("[0.2, 0.3]", "[0.3, 0.2]"), "least, greatest"),
        (ROW.replace("= 3", "= nan"), "duration_ms"),
        (ROW.replace("FSK", "LoRa"), "choose from ASK"),
        (ROW.replace("D16", "\\u001b[2J"), "cannot be printed"),
        (ROW + "bands_mhz = [2405, 2475]", "brackets of its own"),
        (ROW.replace('["FSK"]', '"FSK"'), "'labels': it must be a list"),
        (ROW.replace("[0.2, 0.3]", "[0.2]"), "least, greatest"),
        (ROW + "period_ms = 2", "longer than period_ms"),
        (ROW + "second_packet_ms = 2", "needs one period_ms"),
        (ROW.encode("utf-16"), "UTF-8"),
        ("a = " + "[" * 5000, "not TOML"),
        ("#" * (MAX_BYTES + 1), "at most 256 KiB"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_a_fault_is_named_in_one_line(read, content, fault):
    with pytest.raises(UserError, match=fault) as error:
        read(content)
    assert "own.toml" in str(error.value) and "\n" not in str(error.value)


def test_a_mangled_table_is_read_or_refused(read):
    random, pieces = np.random.default_rng(0), re.findall(r"\w+|\W", ROW + "period_ms = 9\nbands_mhz = [[1, 2]]\n")
    strays, accepted = [*pieces, "1e999", "-1", "{}", "1979-05-27", "9" * 5000, "\0"], 0
    for _ in range(600):
        mangled = list(pieces)
        mangled[random.integers(len(pieces))] = strays[random.integers(len(strays))]
        with contextlib.suppress(UserError):
            accepted += bool(read("".join(mangled)))
    assert 0 < accepted < 300


def test_the_manual_describes_every_key_and_its_example_loads(read):
    manual = (Path(__file__).parents[2] / "docs" / "links.md").read_text()
    assert all(f"`{key}`" in manual for key in KnownLink.model_fields)
    assert len(read(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])) == len(known_links()) + 1


def test_the_simulator_keeps_a_rows_timing_and_channels():
    [sender] = link_transmitters(row_named("expresslrs 250"), 2440e6, 2, 20, np.random.default_rng(0))
    assert np.diff(sender.starts_s) == pytest.approx(0.004, rel=1e-4) and sender.duration_s == pytest.approx(0.0033)
    hops_mhz = np.reshape(sender.centers_hz[:320], (80, 4)) / 1e6 + 2440
    assert np.ptp(hops_mhz, axis=1).max() == 0 and np.sort(hops_mhz[:, 0]) == pytest.approx(2400.4 + np.arange(80))


def test_every_row_can_be_simulated_within_view():
    for row in map(row_named, {row.title for row in known_links()}):
        senders = link_transmitters(row, middle_hz(row), 2, 20, np.random.default_rng(0))
        assert min(abs(offset) for sender in senders for offset in sender.centers_hz) < 10e6, row.title
    with pytest.raises(UserError, match="choose from ExpressLRS"):
        row_named("nothing")
