"""Outputs that appear whole or not at all, and replace nothing unasked."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nucleocast.errors import InputError


def require_free(path: Path, force: bool) -> None:
    """Refuse to go on if `path` is taken. Call this before long work; `new_file` calls it too."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a pipe or a device. Name a file to write.")
    if path.exists() and not force:
        raise InputError(f"{path} already exists. Choose another name, or pass --force to replace it.")


def require_both_free(output: Path, extra: Path | None, force: bool) -> None:
    """Check a program's main table, and the second one that an option may ask for."""
    require_free(output, force)
    if extra:
        require_free(extra, force)
        if extra.resolve() == output.resolve():
            raise InputError(f"{output} is named for two different tables. Give each its own file.")


@contextmanager
def new_file(path: Path, force: bool = False) -> Iterator[Path]:
    """Yield a draft path with the same name, which becomes `path` if the block succeeds."""
    require_free(path, force)
    with _scratch_beside(path) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def new_folder(path: Path, force: bool = False, *, stale: Sequence[str] = ()) -> Iterator[Path]:
    """Yield a draft folder, whose files move to `path` if the block succeeds.

    With `force`, files of the same name are replaced, and those matching the `stale` globs (an earlier run's
    outputs that this run may not write) are removed. Anything else in the folder is the user's, and stays.
    """
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Name a folder to write.")
    if path.exists() and any(path.glob("[!.]*")) and not force:
        raise InputError(f"{path} is not empty. Choose another folder, or pass --force to replace the results in it.")
    with _scratch_beside(path / "draft" if path.exists() else path) as scratch:
        draft = scratch / "draft"
        draft.mkdir()
        yield draft
        if not path.exists():
            draft.rename(path)
            return
        for earlier in [found for pattern in stale for found in path.glob(pattern)]:
            earlier.unlink()
        for written in [found for found in draft.rglob("*") if found.is_file()]:
            target = path / written.relative_to(draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            written.replace(target)


def write_json(path: Path, content: Any) -> None:
    """Write strict JSON, with NaN and infinity as null."""
    finite = json.loads(json.dumps(content), parse_constant=lambda _: None)
    path.write_text(json.dumps(finite, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    # A rename is atomic only within one file system.
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        try:
            yield Path(scratch)
        except OSError as error:
            # A failed write, as on a full disk, names no file.
            error.filename = error.filename or str(path)
            raise
