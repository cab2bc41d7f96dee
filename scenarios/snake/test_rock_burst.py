"""Rocks come about 10 ms apart, and the board holds one report: a slow loop() loses some."""

from hil import Field

# As many rocks as on level 16. The field is easy, but a sketch that follows its border touches
# nearly every rock, and walks into any that it missed.
LINED_WITH_ROCKS = """
    S . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # . . . . . . . . . . . . . . #
    # # # # # # # # # # # # # # # #
"""


def test_every_rock_is_read(play):
    play(Field.from_text(LINED_WITH_ROCKS, name="lined_with_rocks")).assert_passed()
