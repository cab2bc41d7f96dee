"""Which bench the settings ask for."""

from __future__ import annotations

from hil.boards.board import Bench
from hil.settings import Settings


def wants_usb(settings: Settings) -> bool:
    listed = bool(settings.bench.get("boards"))
    return settings.board == "usb" or (settings.board == "auto" and listed)


def open_bench(settings: Settings) -> Bench:
    """Never falls back: a run that was meant for hardware must not go green without it."""
    if wants_usb(settings):
        from hil.boards.usb.bench import UsbBench

        return UsbBench(settings)
    from hil.boards.virtual.bench import VirtualBench

    return VirtualBench(settings)
