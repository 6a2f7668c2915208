"""File operations shared by corpora and models, such as atomic writing."""

import json
import os
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from tagtrellis.errors import InputError

type FilePath = str | os.PathLike[str]


def is_gzipped(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(".gz")


def is_regular_file(file: FilePath | int) -> bool:
    """Whether `file` is a regular file. On Windows, `os.path.isfile` also accepts pipes."""
    try:
        return stat.S_ISREG(os.stat(file).st_mode)
    except OSError, ValueError:
        return False


def reject_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return `pairs` as a dict, or raise InputError if a key is repeated."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"{json.dumps(key, ensure_ascii=False):.60} appears twice in one object")
    return mapping


@contextmanager
def open_atomic(path: FilePath) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` when the block ends without an error."""
    if os.path.exists(path) and not is_regular_file(path):  # a device or a pipe cannot be replaced
        with open(path, "wb") as file:
            yield file
        return
    target_path = Path(os.path.realpath(path))
    temporary_path = target_path.with_name(f".tagtrellis-{os.urandom(6).hex()}.part")
    try:
        with open(temporary_path, "xb") as file:
            if target_path.exists():
                temporary_path.chmod(target_path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(target_path)
    except OSError as error:
        if error.filename in (None, str(temporary_path)):
            error.filename = os.fspath(path)
        raise
    finally:
        temporary_path.unlink(missing_ok=True)
