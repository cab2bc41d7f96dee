"""What the grading process and its pytest run say to each other. None of this is stored."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

import msgspec
from msgspec import Struct

from hil.build.image import Image
from hil.games import find_game
from hil.games.game import Level
from hil.grading.records import Conditions, Played
from hil.language import Lang
from hil.match.result import Result

BATCH_FILE = "batch.msgpack"
_LENGTH_BYTES = 4


class Planned(Struct, frozen=True):
    """A game that everyone plays."""

    game: str
    level_json: bytes
    reset: bool

    @classmethod
    def of(cls, result: Result) -> Planned:
        return cls(result.level.game, msgspec.json.encode(result.level), result.header.reset)

    @property
    def level(self) -> Level:
        level: Level = msgspec.json.decode(self.level_json, type=find_game(self.game).level_type)
        return level


class Entrant(Struct, frozen=True):
    name: str
    image: Image
    done: frozenset[str] = frozenset()
    """Tests whose results are saved already."""


class Batch(Struct, frozen=True, kw_only=True):
    conditions: Conditions
    entrants: tuple[Entrant, ...]
    plan: dict[str, tuple[Planned, ...]] | None = None
    """By test, the games that count. None in the run that finds them out."""
    bench_folder: str | None = None
    """Where `hil.toml` describes the USB boards, if there is one."""
    lang: Lang = "en"


class Started(Struct, frozen=True, tag=True):
    entrant: int


class Marked(Struct, frozen=True, tag=True):
    entrant: int
    test: str
    games: list[Played] = []
    recordings: dict[int, bytes] = {}
    planned: tuple[Planned, ...] = ()
    fault: str | None = None
    """Why the test says nothing about the sketch."""
    bad_input: bool = False
    """The fault is in what the teacher wrote, such as a drawn level."""


class Broken(Struct, frozen=True, tag=True):
    """The run as a whole failed."""

    reason: str
    in_scenarios: bool = False


Message = Started | Marked | Broken


def framed(message: Message) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(_LENGTH_BYTES) + body


def read_messages(stream: IO[bytes]) -> Iterator[Message]:
    decoder = msgspec.msgpack.Decoder(Message)
    while length := int.from_bytes(stream.read(_LENGTH_BYTES)):
        body = stream.read(length)
        if len(body) < length:
            return
        yield decoder.decode(body)
