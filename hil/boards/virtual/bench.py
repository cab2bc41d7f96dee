"""The bench that needs no hardware."""

from __future__ import annotations

from functools import cached_property

from hil.boards.virtual.board import VirtualBoard
from hil.build.image import Image
from hil.build.sketch import Sketch
from hil.build.toolchain import Toolchain, find_toolchain
from hil.build.virtual import build_virtual
from hil.settings import Settings


class VirtualBench:
    kind = "virtual"
    repeatable = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _toolchain(self) -> Toolchain:
        return find_toolchain(self._settings.toolchain)

    @property
    def toolchain(self) -> str:
        return self._toolchain.name

    def describe(self) -> str:
        return f"virtual board, {self._toolchain.name} {self._toolchain.version}"

    def build(self, sketch: Sketch) -> Image:
        return build_virtual(sketch, self._toolchain)

    def boot(self, image: Image) -> VirtualBoard:
        return VirtualBoard(image)

    def close(self) -> None:
        pass
