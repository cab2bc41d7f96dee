"""The lines that open a run."""

from __future__ import annotations

from hil.errors import RigError
from hil.match.debug_text import printable
from hil.match.rig import UNKNOWN_FIRMWARE, Rig


def run_header(rig: Rig, usb_option: str) -> list[str]:
    settings = rig.settings
    try:
        bench = rig.bench.describe()
    except RigError:
        # Each game will report this as its rig_error.
        bench = f"{rig.bench.kind} board, no toolchain"
    unnamed = "reference" if rig.plays_reference else UNKNOWN_FIRMWARE
    firmware = f"{rig.chosen.name} ({settings.firmware})" if rig.chosen else unnamed
    lines = [f"{bench}; firmware: {printable(firmware)}; budget {settings.budget:g} ms"]
    if settings.board == "auto" and rig.bench.kind == "virtual":
        from hil.boards.usb.discovery import attached_boards

        if attached_boards():
            lines.append(f"a UIAPduino is attached and was left alone; to use it: {usb_option}")
    return lines
