"""A mishap of the bench costs a sketch nothing, and a second try hides none of its own faults."""

import itertools
import time

import pytest

from hil.games import find_game
from hil.games.referee import Rules
from hil.match import judge
from hil.match.firmware import Firmware
from hil.match.session import Session
from hil.verdict import Verdict
from tests.usb.emulation.board import EmulatedBoard
from tests.usb.emulation.images import build, open_maze
from tests.usb.emulation.lab import Student

START = 1


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(judge, "PATIENCE_US", 200_000)
    monkeypatch.setattr(find_game("maze"), "rest_us", 0)


def session(bench):
    image = build("Leaper")
    return Session(bench, Firmware("Leaper", image), lambda: image, Rules(100, 100))


def test_a_game_that_the_host_made_late_is_played_again(lab):
    hardware = lab.add("1-1", EmulatedBoard())
    moves = itertools.count()

    def delay_the_first_move(report):
        if report[0] == 0x10 and next(moves) == 0:
            time.sleep(0.12)

    hardware.loses = delay_the_first_move
    assert session(lab.bench()).play(open_maze(14, 1)).won
    assert next(moves) == 2


def test_a_hang_that_the_link_caused_is_played_again(lab):
    hardware = lab.add("1-1", EmulatedBoard())
    deliver, starts = hardware.set_feature, itertools.count()

    def swallow_the_first_start(report):
        if report[0] != START or next(starts):
            deliver(report)

    hardware.set_feature = swallow_the_first_start
    assert session(lab.bench()).play(open_maze(14, 1)).won


def test_a_hang_that_needs_an_earlier_game_is_not_cured_by_the_second_try(lab):
    lab.add("1-1", EmulatedBoard())
    games = session(lab.bench())
    assert games.play(open_maze(14, 1)).won
    assert games.play(open_maze(14, 0)).verdict is Verdict.HUNG


def test_on_a_cable_alone_a_broken_off_game_does_not_spill_into_the_next_test(lab):
    student = Student(lab.add("1-1", EmulatedBoard(), reset=False, power=False))
    bench = lab.bench(student)
    assert session(bench).play(open_maze(3, 1)).verdict is Verdict.ILLEGAL_MOVE
    after = session(bench).play(open_maze(14, 1))
    assert after.won
    assert "press the board's button once" in student.requests[1]
