"""Games to replay, and a way to run the command without a new process."""

import contextlib
import io
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from hil import Maze
from hil.cli import main
from hil.games.maze.protocol import Code

DATA = Path(__file__).parent / "data"
VERSION_1 = (DATA / "version1.jsonl").read_bytes()
SHORT_MAZE = Maze(rows=("#" * 15,) * 14 + ("#" * 12 + "...",), start=(12, 14), goal=(15, 14))


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def games(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def assert_refused(self, *words):
        assert (self.status, self.out, self.err.count("\n")) == (2, "", 1), self
        for word in words:
            assert word in self.err


def replay(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["hil", "replay", "--lang=en", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as exit_,
    ):
        main()
    return Ran(exit_.value.code, out.getvalue(), err.getvalue())


def saved(folder, content, name="game.jsonl"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def version_1_game(number):
    """The lines of one game in the version 1 file, as objects."""
    lines = [json.loads(line) for line in VERSION_1.splitlines()]
    starts = [n for n, line in enumerate(lines) if "format" in line] + [None]
    return lines[starts[number] : starts[number + 1]]


def jsonl(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def maze_log(maze, requests, began_ms=36_000_000):
    """The log that the Maze page shows for requests like ("MOVE", x, y), 20 ms apart."""
    entries = [
        ("TX", "03 0F 0F 00 ..."),
        ("TX", "04 {:02X} {:02X} 00 ...".format(*maze.goal)),
        ("TX", "01 {:02X} {:02X} 00 ...".format(*maze.start)),
    ]
    for name, x, y in requests:
        code = Code(maze.code((x, y)))
        entries += [("RX", f"CMD_{name}(x={x},y={y}) → {code.name}")]
        entries += [("TX", f"02 {code:02X} 00 00 ...")]
    lines = []
    for n, entry in enumerate(entries):
        ms = (began_ms + 20 * n) % 86_400_000
        clock = f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"
        lines += [clock, *entry]
    return "\n".join(lines)
