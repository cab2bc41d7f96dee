"""Names in the formats of recordings and captures, which `docs/recordings.md` describes."""

from hil.boards.events import Event, Overwritten, Received, Sent
from hil.games.wire import FROM_BOARD_SIZE, TO_BOARD_SIZE

FORMAT = "uiap-hil recording"
CAPTURE_FORMAT = "uiap-hil capture"
VERSION = 1
END = "end"

REPORT_SIZES: dict[type[Event], int] = {
    Sent: TO_BOARD_SIZE,
    Overwritten: TO_BOARD_SIZE,
    Received: FROM_BOARD_SIZE,
}
"""Reports are written without their padding, and read back to these sizes."""


def report_hex(report: bytes) -> str:
    # A command and its two arguments stay, even where they are zero, so that lines read alike.
    return report.rstrip(b"\0").ljust(3, b"\0").hex()
