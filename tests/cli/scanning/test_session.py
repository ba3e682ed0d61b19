import json
import os
import pty
import re
import signal
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from uavlit.recordings.opening import open_recording

STREAM = ("-", "--datatype", "cu8", "--sample-rate", "1M")
OUTPUTS = {"--csv": "out.csv", "--report": "out.html", "--sigmf": "out.sigmf-meta"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_bad_files_do_not_stop_the_rest(scan, hopper):
    Path("empty_1000k.cu8").touch()
    Path("nan_1000k.cf32").write_bytes(b"\xff" * 800)
    result = scan("gone.cu8", "empty_1000k.cu8", "nan_1000k.cf32", hopper, "--csv", "a.csv", "--sigmf", "all")
    assert result.status == 1
    assert [line.split(": ")[1] for line in result.err.splitlines()] == [
        "gone.cu8",
        "empty_1000k.cu8",
        "nan_1000k.cf32",
    ]
    assert len(Path("a.csv").read_text().splitlines()) == 25
    assert contents(Path("all")).keys() == {f"{hopper.stem}.sigmf-meta", f"{hopper.stem}.sigmf-data"}


def test_a_folders_files_are_each_scanned_once(scan, hopper):
    scan(hopper, "--sigmf", "pair")
    Path("p.C16").write_bytes(bytes(8000))
    Path("p.TXT").write_text("sample_rate=500000")
    result = scan(*sorted(Path().iterdir()))
    assert (result.status, re.findall(r"(\d+) emissions", result.out)) == (0, ["24", "0", "24"])


def test_megahertz_without_their_prefix_earn_a_warning(scan, hopper):
    assert "write 433.92M" in scan(hopper, "--center-frequency", "433.92").err
    assert not scan(hopper, "--center-frequency", "0", "--sample-rate", "1").err


def test_a_name_is_spelt_out_where_stdout_lacks_its_letters(start_scan, hopper, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    out, _ = start_scan(hopper.rename(hopper.with_name("ö無_1000k.cu8")).name).communicate()
    assert out.decode("cp1252").startswith("ö\\u7121_1000k.cu8: cu8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["x", "--csv", "x"], "overwrite an input"),
        (["x", "--report", "alias"], "overwrite an input"),
        (["p.C16", "--csv", "p.TXT"], "overwrite an input"),
        (["--csv", "hop_433.92M_1000k.cu8", "p.C16"], "overwrite a recording"),
        (["--csv", "x", "p.C16"], "overwrite a recording"),
        (["p.C16", "hop_433.92M_1000k.cu8", "--sigmf", "x"], "a folder for several"),
        (["p.C16", "--csv", "old.csv", "--report", "old.csv"], "different paths"),
        (["p.C16", "--csv", "no/a.csv"], "no folder"),
        (["p.C16", "--report", "."], "folder"),
        (["p.C16", "--links", "gone.toml"], "gone.toml"),
        (["gone.cu8", "--csv", "old.csv", "--report", "a.html"], "no such file"),
        (["p.C16", "--csv", "-"], "--json"),
        (["-", "-"], "only once"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(scan, hopper, arguments, cause):
    for name in ("x", "p.C16", "old.csv"):
        Path(name).write_bytes(bytes(800))
    Path("p.TXT").write_text("sample_rate=500000")
    Path("alias").symlink_to("x")
    before = contents(hopper.parent)
    result = scan(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert cause in result.err
    assert contents(hopper.parent) == before


@pytest.mark.parametrize(("flag", "name"), OUTPUTS.items())
def test_a_full_disk_is_named_and_leaves_the_last_result_whole(scan, start_scan, hopper, flag, name):
    scan(hopper, flag, name)
    before = contents(hopper.parent)
    process = start_scan(hopper, flag, name, room_bytes=1000)
    _, err = process.communicate()
    assert (process.returncode, err.count(b"\n")) == (1, 1)
    assert name in err.decode()
    assert contents(hopper.parent) == before


@pytest.mark.parametrize(
    ("flag", "name", "source"),
    [
        *((*output, None) for output in OUTPUTS.items()),
        ("--sigmf", "out.sigmf", None),
        ("--sigmf", *["in.sigmf-meta"] * 2),
    ],
)
def test_a_kill_in_mid_write_leaves_the_last_result_whole(scan, start_scan, hopper, flag, name, source):
    scan(hopper, flag, name)
    before, size = contents(hopper.parent), Path(name).stat().st_size
    process = start_scan(source or hopper, flag, name, room_bytes=size - 10, is_fatal=True)
    process.communicate()
    assert process.returncode == -signal.SIGXFSZ
    assert {name: Path(name).read_bytes() for name in before} == before
    assert scan(source or hopper, flag, name).status == 0


@pytest.mark.parametrize(("flag", "name"), OUTPUTS.items())
def test_a_read_only_folder_is_refused_before_the_scan(scan, hopper, flag, name):
    scan(hopper, flag, name)  # for its imports
    with tempfile.TemporaryDirectory() as folder:
        recording, user = hopper.rename(Path(folder, hopper.name)), os.geteuid()
        Path(folder).chmod(0o555)
        os.chdir(folder)
        os.seteuid(user or 65534)  # root may write anywhere
        try:
            refused, plain = scan(recording, flag, name), scan(recording)
        finally:
            os.seteuid(user)
            os.chdir(hopper.parent)
    assert (refused.status, refused.out, plain.status) == (1, "", 0)
    assert f"Permission denied: '{name}'" in refused.err


def test_a_closed_pipe_ends_the_scan_quietly(start_scan, hopper):
    process = start_scan(hopper, "--json")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_closed_pipe_does_not_cost_the_files_that_were_asked_for(start_scan, hopper):
    process = start_scan(hopper, "--csv", "a.csv")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert len((hopper.parent / "a.csv").read_text().splitlines()) == 25


def test_a_stream_that_turns_bad_is_kept_up_to_there(scan, hopper):
    samples = open_recording(hopper).read()
    os.mkfifo(pipe := Path("live_1000k.cf32").resolve())
    threading.Thread(target=pipe.write_bytes, args=[samples.tobytes() + b"\xff" * 8], daemon=True).start()
    result = scan(pipe, "--csv", "a.csv", "--sigmf", "a")
    assert (result.status, "sample 120000" in result.err) == (1, True)
    assert len(Path("a.csv").read_text().splitlines()) == 25
    assert Path("a.sigmf-data").read_bytes() == samples.tobytes()


def test_ctrl_c_before_the_first_sample_replaces_nothing(start_scan, tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    process = start_scan(*STREAM, "--csv", "out.csv", "--sigmf", "out")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert (process.wait(), contents(tmp_path)) == (130, {"out.csv": b"earlier"})


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_stream_and_keeps_what_was_heard(start_scan, hopper_bytes, tmp_path, stop):
    process = start_scan(*STREAM, "--json", *(part for output in OUTPUTS.items() for part in output))
    threading.Thread(target=os.write, args=[process.stdin.fileno(), hopper_bytes * 30], daemon=True).start()
    kinds = [json.loads(process.stdout.readline())["type"] for _ in range(420)]  # into the third window
    assert kinds[:2] == ["receiver", "emission"]  # while the stream is still open
    process.send_signal(stop)
    kinds += [json.loads(line)["type"] for line in process.stdout]
    assert (process.wait(), kinds[-1]) == (130, "link")
    assert process.stderr.read().count(b"\n") == 1
    assert len((tmp_path / "out.csv").read_text().splitlines()) - 1 == kinds.count("emission") > 400
    assert contents(tmp_path).keys() == {*OUTPUTS.values(), "out.sigmf-data"}


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_stopping_the_scan_of_a_file_leaves_earlier_results_whole(start_scan, tmp_path, stop, status):
    with (tmp_path / "long_1000k.cu8").open("wb") as file:
        file.truncate(2**33)  # sparse
    for name in ("out.csv", "out.html"):
        (tmp_path / name).write_text("earlier")
    process = start_scan("long_1000k.cu8", "--csv", "out.csv", "--report", "out.html")
    process.stdout.readline()
    process.send_signal(stop)
    _, err = process.communicate()
    assert (process.returncode, b"Traceback" in err) == (status, False)
    assert (tmp_path / "out.csv").read_text() == (tmp_path / "out.html").read_text() == "earlier"


def test_a_named_pipe_is_a_stream(scan, hopper_bytes):
    os.mkfifo(pipe := Path("live_1000k.cu8").resolve())
    threading.Thread(target=pipe.write_bytes, args=[hopper_bytes], daemon=True).start()
    assert "24 emissions" in scan(pipe).out


def test_a_terminal_gets_a_progress_bar_and_stdout_none_of_it(start_scan, hopper, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    process, shown = start_scan(hopper, "--json", stderr=terminal), b""
    os.close(terminal)
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:  # Linux ends a terminal with an error
        while part := file.read(4096):
            shown += part
    assert b"100%" in shown
    assert len([json.loads(line) for line in process.stdout]) == 27


def test_a_scans_own_files_are_replaced_whatever_their_names(scan, hopper):
    Path("table").touch()
    assert [scan(hopper, "--csv", "table", "--report", "page").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("closed", [1, 2])
def test_a_stream_that_the_shell_closed_costs_nothing_else(start_scan, hopper, closed):
    process = start_scan("gone.cu8", hopper, "--json", "--csv", "a.csv", preexec_fn=lambda: os.close(closed))
    out, err = process.communicate()
    assert (out.count(b"\n"), err.count(b"\n")) == ((0, 1) if closed == 1 else (27, 0))
    assert len((hopper.parent / "a.csv").read_text().splitlines()) == 25


def test_a_file_that_is_too_short_to_search_is_named(scan, hopper_bytes):
    Path("short_1000k.cu8").write_bytes(hopper_bytes[:1800])
    assert "short_1000k.cu8: 900 samples are too few" in scan("short_1000k.cu8").err
