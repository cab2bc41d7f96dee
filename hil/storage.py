"""Where our own files are: the data that we ship, and the cache."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import platformdirs

MIB = 1024 * 1024

_PACKAGE = Path(__file__).parent


def shipped(name: str) -> Path:
    """`firmware` or `scenarios`: inside the package in a wheel, beside it in a checkout."""
    in_checkout = (_PACKAGE.parent / "pyproject.toml").is_file()
    return (_PACKAGE.parent if in_checkout else _PACKAGE / "data") / name


def cache_dir() -> Path:
    chosen = os.environ.get("HIL_CACHE")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("uiap-hil", False)


def digest(*parts: bytes | str) -> str:
    """A SHA-256 over the parts, in which their boundaries count."""
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        total.update(len(data).to_bytes(8) + data)
    return total.hexdigest()


def digest_files(files: Mapping[str, bytes], *before: str) -> str:
    return digest(*before, *(part for file in sorted(files.items()) for part in file))


def cached_file(name: str, make: Callable[[Path], object]) -> Path:
    """The cache's file `name`, which `make(path)` writes if it is not there yet.

    Of several processes one makes it while the others wait, and it appears whole or not at all.
    `make` is given a path in an empty folder that it may use for its scratch files.
    """
    path = cache_dir() / name
    if path.exists():
        return path
    from filelock import FileLock  # slow to import, and a warm cache needs none

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                draft = Path(scratch, path.name)
                make(draft)
                draft.replace(path)
    return path
