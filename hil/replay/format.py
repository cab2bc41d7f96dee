"""Names and limits of the recording format, which `docs/recordings.md` describes."""

from hil.boards.events import Event, Overwritten, Received, Sent
from hil.games.wire import FROM_BOARD_SIZE, TO_BOARD_SIZE

FORMAT = "uiap-hil recording"
VERSION = 1
END = "end"

REPORT_SIZES: dict[type[Event], int] = {
    Sent: TO_BOARD_SIZE,
    Overwritten: TO_BOARD_SIZE,
    Received: FROM_BOARD_SIZE,
}
"""Reports are written without their padding, and read back to these sizes."""
