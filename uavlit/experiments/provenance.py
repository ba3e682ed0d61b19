"""Digests of what decides a run's results, yet is not in its config: the user's files and code."""

import ast
import hashlib
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from hydra.utils import get_object
from omegaconf import DictConfig, OmegaConf

from uavlit.experiments.launch import digest
from uavlit.loading import locate

_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_NOT_THE_USERS = (Path(__file__).parents[1], *map(Path, _INSTALLED))
_PARTS = ("task", "dataset", "pretraining", "fusion", "studies", "fusion_studies")  # a task holds backbone and head


def input_digests(config: DictConfig, data: Any) -> dict[str, str]:
    """Of the files that the run reads. Recordings can be too large to hash, so their size and time stand for them."""
    digests = {}
    if files := _data_files(config, data):
        digests["data_files"] = digest(repr(list(map(_stamp, files))))
    for key in ("start_from", "checkpoint"):
        if config.get(key):
            digests[key] = _content_digest(locate(config[key]))
    return digests


def code_digests(config: DictConfig, classes: Iterable[type] = ()) -> dict[str, str]:
    """Of the user's modules behind `config` and `classes`, and of their own modules that those import at the top."""
    pending = [inspect.getmodule(part) for part in (*map(get_object, _values("_target_", config)), *classes)]
    found: dict[ModuleType, str] = {}
    while pending:
        module = pending.pop()
        if module and module not in found and (source := _own_source(module)):
            found[module], imported = source
            pending += map(sys.modules.get, imported)
    return {"own_code": digest("".join(sorted(found.values())))} if found else {}


def _data_files(config: DictConfig, data: Any) -> list[Path]:
    """All that lies at any `path` in the config, unless the dataset knows better which `files_read` are its own."""
    paths, files = set(_values("path", config)), set[Path]()
    if (listed := getattr(data, "files_read", None)) is not None:
        paths.discard(config.dataset.get("path"))
        files.update(map(Path, listed))
    outputs = [Path(folder).resolve() for folder in (config.run_dir, "logs")]
    for root in (Path(path).expanduser().resolve() for path in paths):
        within = [folder for folder in outputs if folder.is_relative_to(root) and folder != root]
        for file in [root, *root.rglob("*")]:
            hidden = any(name.startswith((".", "__pycache__")) for name in file.relative_to(root).parts)
            if not hidden and not any(map(file.is_relative_to, within)):
                files.add(file)
    return sorted(filter(Path.is_file, files))


def _stamp(file: Path) -> tuple[str, int, int]:
    status = file.stat()
    return file.name, status.st_size, status.st_mtime_ns


def _values(key: str, config: DictConfig) -> Iterator[str]:
    """The texts that `key` has at any depth of the config's parts."""
    plain: Any = OmegaConf.to_container(config, resolve=True)
    nodes = [plain.get(part) for part in _PARTS]
    while nodes:
        node = nodes.pop()
        if isinstance(node, dict) and isinstance(node.get(key), str):
            yield node[key]
        nodes += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()


@cache  # an edit in mid-sweep does not change the code that this process runs
def _own_source(module: ModuleType) -> tuple[str, list[str]] | None:
    """The digest of a module of the user's, and the names of its package and of what it imports."""
    file = Path(getattr(module, "__file__", None) or "")
    if file.suffix != ".py" or any(map(file.is_relative_to, _NOT_THE_USERS)):
        return None
    names = [module.__name__.rpartition(".")[0]]
    for statement in ast.parse(file.read_bytes()).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            origin = resolve_name("." * statement.level + (statement.module or ""), module.__package__)
            names += [origin, *(f"{origin}.{alias.name}" for alias in statement.names)]
    return _content_digest(file), names


def _content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
