import os

import pytest

from uavlit.storage import atomic_write, write_text


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, failure):
    write_text(tmp_path / "kept", "old")
    with pytest.raises(type(failure)), atomic_write(tmp_path / "kept") as scratch:
        scratch.write_text("half")
        raise failure
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept", "old")]


def test_an_error_names_the_users_path(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent/out\.csv"):
        write_text(tmp_path / "absent" / "out.csv", "")


def test_links_are_followed_and_devices_are_not_replaced(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_text(tmp_path / "link", "text")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "text"
    os.mkfifo(tmp_path / "pipe")
    with atomic_write(tmp_path / "pipe") as path:
        assert path.is_fifo()


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (tmp_path / "private").touch(0o600)
    write_text(tmp_path / "private", "new")
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600
