"""The page never reboots the board, so one level must leave nothing behind for the next."""

from hil import winnable_field


def test_three_in_a_row(play, seed):
    results = [play(winnable_field(seed, level)) for level in (1, 2, 3)]
    for result in results:
        result.assert_passed()


def test_forgets_old_rocks(play, seed):
    # After a loss the page deals new rocks. A sketch that keeps the old ones runs out of room.
    results = [play(winnable_field(seed ^ deal, level=8)) for deal in range(4)]
    for result in results:
        result.assert_passed()
