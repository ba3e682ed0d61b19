import json
import warnings
from pathlib import Path

import numpy as np
import pytest
import sigmf

from uavlit.recordings.annotations import read_annotations, write_sigmf
from uavlit.recordings.opening import open_recording

OWN = {"core:sample_start": 57_000, "core:sample_count": 10, "core:label": "mine", "lab:rig": "B"}
OWN |= {"core:freq_lower_edge": 1e6, "core:freq_upper_edge": 1.1e6}


# The sigmf package forgets core:offset when it checks that annotations lie within the data.
pytestmark = pytest.mark.filterwarnings("ignore:Data source ends before the final annotation")


def valid(path):
    recording = sigmf.fromfile(path)
    with warnings.catch_warnings(action="error"):  # an undeclared extension is only a warning
        recording.validate()
    return recording


@pytest.fixture
def annotated(tmp_path, hopper_bytes):
    """A recording with an offset, a header before its samples, and its owner's fields."""
    (tmp_path / "in.bin").write_bytes(b"HEAD" + hopper_bytes)
    header = {
        "datatype": "cu8",
        "sample_rate": 1e6,
        "version": "v1.0.0",
        "offset": 7000,
        "dataset": "in.bin",
        "hw": "x",
    }
    capture = {"core:sample_start": 7000, "core:frequency": 1e6, "core:header_bytes": 4}
    document = {"global": {f"core:{k}": v for k, v in header.items()}, "captures": [capture], "annotations": [OWN]}
    (path := tmp_path / "in.sigmf-meta").write_text(json.dumps(document))
    return path


@pytest.mark.parametrize("name", ["out.sigmf-meta", "out.sigmf"])
def test_a_raw_file_becomes_a_valid_annotated_copy(scan, hopper, name):
    assert scan(hopper, "--sigmf", name).status == 0
    copy = valid(name)
    np.testing.assert_array_equal(copy.read_samples(), open_recording(hopper).read())
    assert copy.get_captures() == [{"core:sample_start": 0, "core:frequency": 433.92e6}]
    first = copy.get_annotations()[0]
    assert (first["core:sample_start"], first["core:sample_count"]) == pytest.approx((1500, 2000), abs=150)
    assert first["core:freq_lower_edge"] < 433.62e6 < first["core:freq_upper_edge"]
    assert (first["core:label"], first["uavlit:confidence"]) == ("FSK", 0.9)
    assert len(read_annotations(open_recording(name))) == 24


@pytest.mark.parametrize("name", ["in.sigmf-meta", "out.sigmf-meta"])
def test_scanning_again_replaces_only_findings_that_nobody_has_edited(scan, annotated, hopper, name):
    scan(annotated, "--sigmf", name)
    document = json.loads(Path(name).read_text())
    document["annotations"][0]["core:label"] = "corrected"
    Path(name).write_text(json.dumps(document))
    assert scan(annotated, "--sigmf", name).status == 0
    annotations = valid(name).get_annotations()
    assert (len(annotations), annotations.count(OWN)) == (26, 1)
    assert annotations[0]["core:sample_start"] == pytest.approx(8500, abs=100)
    recording = open_recording(name)
    assert recording.metadata["global"]["core:hw"] == "x"
    assert [emission.label for emission in read_annotations(recording)] == ["corrected", "mine"]
    np.testing.assert_array_equal(recording.read(), open_recording(hopper).read())


def test_a_corrected_centre_moves_the_owners_boxes_in_a_copy_only(scan, annotated):
    before = annotated.read_text()
    assert "new path" in scan(annotated, "--center-frequency", "3M", "--sigmf", annotated).err
    assert scan(annotated, "--center-frequency", "3M", "--sigmf", "out").status == 0
    assert read_annotations(open_recording("out"))[0].low_hz == 3e6
    assert annotated.read_text() == before


def test_another_recording_is_never_replaced(scan, hopper):
    other = write_sigmf("other", open_recording(hopper).read()[::-1], 1e6, 433.92e6)
    before = other.with_suffix(".sigmf-data").read_bytes()
    result = scan(hopper, "--sigmf", other)
    assert (result.status, "is not this recording" in result.err) == (1, True)
    assert other.with_suffix(".sigmf-data").read_bytes() == before


def test_files_of_one_name_do_not_replace_each_other(scan, hopper):
    Path("b").mkdir()
    Path("b", hopper.name).write_bytes(hopper.read_bytes()[::-1])
    assert scan(hopper, Path("b", hopper.name), "--sigmf", "all").status == 1
    assert Path("all", f"{hopper.stem}.sigmf-data").read_bytes() == hopper.read_bytes()


def test_a_final_slash_asks_for_a_folder(scan, hopper):
    assert scan(hopper, "--sigmf", "all/").status == 0
    assert Path("all", f"{hopper.stem}.sigmf-meta").exists()


def test_what_was_written_in_an_earlier_copy_is_kept(scan, annotated):
    scan(annotated, "--sigmf", "out")
    document = json.loads((path := Path("out.sigmf-meta")).read_text())
    document["global"]["core:hw"] = "corrected"
    document["captures"][0]["core:datetime"] = "2026-05-01T12:00:00Z"
    path.write_text(json.dumps(document))
    assert scan(annotated, "--sigmf", "out").status == 0
    assert json.loads(path.read_text()) == document


def test_a_copy_does_not_inherit_the_layout_of_the_metadata_that_it_replaces(scan, annotated, hopper):
    annotated.write_text(annotated.read_text().replace("7000,", "0,"))
    assert scan(hopper, "--center-frequency", "1M", "--sigmf", annotated).status == 0
    np.testing.assert_array_equal(open_recording(annotated).read(), open_recording(hopper).read())
