import pytest
from sigmf import sigmffile


def test_scenes_are_valid_sigmf_at_their_centre(cli, tmp_path):
    flags = "--count 2 --duration 0.05 --sample-rate 1M --center-frequency 433.92M --datatype cu8 --labels fsk"
    result = cli("simulate", tmp_path / "new folder" / "é=1", *flags.split())
    assert result.status == 0
    paths = result.out.splitlines()
    assert len(paths) == 2
    for path in paths:
        recording = sigmffile.fromfile(path)
        recording.validate()
        assert recording.sample_count == 50_000
        assert {box["core:label"] for box in recording.get_annotations()} == {"FSK"}
        assert all(abs(box["core:freq_lower_edge"] - 433.92e6) <= 5e5 for box in recording.get_annotations())


def test_a_recording_is_replaced_only_on_request_and_the_seed_decides_it(cli, tmp_path):
    command, data = ("simulate", tmp_path / "a", "--duration", 0.02), tmp_path / "a.sigmf-data"
    cli(*command)
    first = data.read_bytes()
    assert "--overwrite" in cli(*command, "--seed", 1).err
    assert data.read_bytes() == first
    cli(*command, "--seed", 1, "--overwrite")
    assert data.read_bytes() != first
    cli(*command, "--overwrite")
    assert data.read_bytes() == first


@pytest.mark.parametrize(("output", "stem"), [(".", "scene"), ("new/", "new/scene"), ("a.b.sigmf-data", "a.b")])
def test_the_output_is_a_folder_or_a_name(cli, tmp_path, monkeypatch, output, stem):
    monkeypatch.chdir(tmp_path)
    assert cli("simulate", output, "--duration", 0.02).out == f"{stem}.sigmf-meta\n"


@pytest.mark.parametrize(
    "flags", ["--count 0", "--duration 1e9", "--duration nan", "--duration 0", "--snr 0 inf", "--datatype rf32_le"]
)
def test_a_bad_flag_is_named(cli, tmp_path, flags):
    result = cli("simulate", tmp_path / "a", *flags.split())
    assert result.status == 1
    assert flags.split()[0] in result.err
    assert not list(tmp_path.iterdir())
