"""Every maze scenario, and a snake level at the page's pace. Run with HIL_GUEST_WHOLE=1."""

from tests.usb.emulation.board import EmulatedBoard


def test_every_maze_scenario(lab, scenarios):
    lab.add("1-1", EmulatedBoard(skips_boot_delay=False), sends_empty_packets=True)
    status, failures = scenarios("maze", "--hil-board=usb")
    assert (status, set(failures)) == (0, {None})


def test_snake_at_the_pages_pace(lab, scenarios):
    lab.add("1-1", EmulatedBoard(skips_boot_delay=False))
    assert scenarios("snake", "--hil-board=usb", "-k", "every_rock") == (0, [None])
