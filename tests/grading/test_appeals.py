from tests.grading.support import Classroom, write_tree
from tests.maze_sketches import BY_VERDICT


def test_a_regrade_stands_and_both_results_are_kept(tmp_path):
    room = Classroom(tmp_path, {"a": BY_VERDICT["gave_up"], "b": BY_VERDICT["gave_up"]})
    room.grade()
    room.hand_in("a", BY_VERDICT["passed"])
    room.hand_in("b", BY_VERDICT["passed"])
    assert "leave out --seed" in room.grade("--only=a", seed=5, status=2).stderr

    room.grade("--only=A")
    assert room.column("completion") == {"a": "60", "b": "0"}
    assert [other["score"] for other in room.results["students"][0]["other_results"]] == [0]
    assert "Other results" in room.page("a")

    room.grade()
    assert room.column("completion") == {"a": "60", "b": "60"}
    assert "regraded" in room.rows["a"]["notes"]
    assert "regraded" not in room.rows["b"]["notes"]


def test_a_regrade_that_the_rig_fails_changes_nothing(graded):
    write_tree(graded.folder, {"hil.toml": '[usb]\narduino_cli = ["./not-installed"]'})
    before = (graded.out / "grades.csv").read_bytes()
    run = graded.again("--only=学生一", "--board=usb", status=3)
    assert run.stdout.startswith("USB: 4 games will take about 0:0")
    graded.again()
    assert (graded.out / "grades.csv").read_bytes() == before


def test_a_board_that_is_not_flashed_grades_nobody(graded):
    write_tree(graded.folder, {"hil.toml": 'flash = "none"'})
    assert "must load each sketch" in graded.again("--board=usb", status=2).stderr
