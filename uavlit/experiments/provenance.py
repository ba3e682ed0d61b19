"""Digests of what decides a run's results, yet is not in its config: the files that it reads, and its code."""

import ast
import hashlib
import inspect
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from hydra.utils import get_object
from omegaconf import DictConfig, OmegaConf

from uavlit.experiments.launch import digest
from uavlit.loading import locate

_UAVLIT = Path(__file__).parents[1]
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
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
    """Of uavlit's and the user's modules behind `config` and `classes`, and of those that they import at the top."""
    pending = [inspect.getmodule(part) for part in (*map(get_object, _values("_target_", config)), *classes)]
    found: dict[ModuleType, tuple[str, str]] = {}
    while pending:
        module = pending.pop()
        if module and module not in found and (source := _source(module)):
            found[module] = source.owner, source.digest
            pending += map(sys.modules.get, source.imports)
    by_owner = groupby(sorted(found.values()), itemgetter(0))
    return {f"{owner}_code": digest(repr(list(sources))) for owner, sources in by_owner}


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


class _Source(NamedTuple):
    owner: str  # "uavlit", or "own" for the user
    digest: str
    imports: list[str]  # with its package


@cache  # an edit in mid-sweep does not change the code that this process runs
def _source(module: ModuleType) -> _Source | None:
    """None for a module of an installed library."""
    file = Path(getattr(module, "__file__", None) or "")
    owner = "uavlit" if file.is_relative_to(_UAVLIT) else "own"
    if file.suffix != ".py" or (owner == "own" and any(map(file.is_relative_to, _INSTALLED))):
        return None
    names = [module.__name__.rpartition(".")[0]]
    for statement in ast.parse(file.read_bytes()).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            origin = resolve_name("." * statement.level + (statement.module or ""), module.__package__)
            names += [origin, *(f"{origin}.{alias.name}" for alias in statement.names)]
    return _Source(owner, _content_digest(file), names)


def _content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
