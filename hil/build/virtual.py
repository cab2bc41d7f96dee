"""Builds a sketch for the virtual board, or finds that it has been built."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import msgspec

from hil.build.contained import Allowance
from hil.build.image import Image
from hil.build.runtime import runtime_files
from hil.build.sketch import Sketch, supplied_headers
from hil.build.toolchain import Toolchain
from hil.errors import BuildError, RigError
from hil.storage import cache_dir, cached_file, digest
from hil.verdict import Explanation


class _Entry(msgspec.Struct):
    image: Image | None = None
    failure: Explanation | None = None


def build_virtual(
    sketch: Sketch, toolchain: Toolchain, allowance: Allowance | None = None
) -> Image:
    """Raises BuildError for the sketch's faults and RigError for ours."""
    allowance = allowance or Allowance()
    headers = supplied_headers(sketch).values()
    key = digest(sketch.digest, *headers, repr(toolchain), repr(allowance), _recipe())

    def build(path: Path) -> None:
        from hil.build.pipeline import build_in  # its parsers are slow to import

        try:
            entry = _Entry(image=build_in(path.parent, sketch, toolchain, allowance))
        except BuildError as failure:
            entry = _Entry(failure=failure.explanation)
        path.write_bytes(msgspec.msgpack.encode(entry))

    name = f"sketches/{key[:32]}"
    try:
        entry = _read(cached_file(name, build)) or _read(cached_file(name, build))
    except OSError as problem:
        remedy = "set HIL_CACHE to a folder that can be written"
        raise RigError(f"cannot build in {cache_dir()}: {problem.strerror}; {remedy}") from None
    if entry and entry.image:
        return entry.image
    if entry and entry.failure:
        raise BuildError(entry.failure)
    raise RigError(f"the cache in {cache_dir()} does not keep what is written to it")


def _read(path: Path) -> _Entry | None:
    """None for a damaged entry, which is then gone."""
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=_Entry)
    except msgspec.DecodeError:
        path.unlink(missing_ok=True)
        return None


@cache
def _recipe() -> str:
    """All of ours that decides an image or an explanation: the runtime, and this package."""
    code = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return digest(*runtime_files().values(), *code)
