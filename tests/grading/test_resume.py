"""Whatever stops a run, the same command finishes it, with the grades of an unbroken one."""

import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.grading.support import FEW_MAZES, SEED, Classroom
from tests.maze_sketches import BY_VERDICT

COMMAND = [sys.executable, "-m", "hil", "grade", "class", "--out=out", f"--seed={SEED}"]
# Holds the run still in the middle of the third sketch, for as long as PAUSE is set.
PAUSING = f"""{FEW_MAZES}
def test_pause(play, seed):
    import os, pathlib, time
    if play(Maze.from_seed(seed)).verdict == "gave_up" and "PAUSE" in os.environ:
        pathlib.Path(os.environ["PAUSE"]).touch()
        time.sleep(120)
"""
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    verdicts = ("passed", "too_slow", "gave_up", "crashed")
    sketches = {f"student-{n}": BY_VERDICT[verdict] for n, verdict in enumerate(verdicts)}
    room = Classroom(tmp_path_factory.mktemp("unbroken"), sketches, PAUSING)
    room.grade()
    return room


@pytest.fixture
def room(unbroken, tmp_path):
    room = Classroom(tmp_path, {})
    shutil.copytree(unbroken.folder, tmp_path, dirs_exist_ok=True, ignore=lambda *_: ["out"])
    return room


def paused(room, jobs, **options):
    signal_file = room.folder / "paused"
    process = psutil.Popen(
        [*COMMAND, f"--jobs={jobs}"],
        cwd=room.folder,
        env={**os.environ, "PAUSE": str(signal_file), "TMPDIR": str(room.folder)},
        stdout=subprocess.PIPE,
        start_new_session=True,
        **options,
    )
    while not signal_file.exists():
        assert process.poll() is None
        time.sleep(0.05)
    return process


def same_output(room, unbroken):
    names = ("grades.csv", "results.json", "index.html", "feedback.zip")
    return all((room.out / n).read_bytes() == (unbroken.out / n).read_bytes() for n in names)


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_after_a_kill(room, unbroken, jobs):
    process = paused(room, jobs)
    for member in [process, *process.children(recursive=True)]:
        member.kill()
    process.communicate()
    assert not (room.out / "grades.csv").exists()
    assert "0 of 4 sketches" not in room.grade().stdout
    assert same_output(room, unbroken)


@posix_only
@pytest.mark.slow
def test_after_ctrl_c(room, unbroken):
    # A shell's background job ignores Ctrl-C, and so would all that it starts.
    process = paused(room, 1, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    os.killpg(process.pid, signal.SIGINT)
    assert b"the same command resumes" in process.communicate()[0]
    assert process.returncode == 130
    assert "2 of 4 sketches unchanged" in room.grade().stdout
    assert same_output(room, unbroken)


@posix_only
@pytest.mark.slow
def test_after_a_full_disk(room, unbroken):
    import resource

    for size in (20_000, 60_000):
        run = subprocess.run(
            COMMAND,
            cwd=room.folder,
            capture_output=True,
            encoding="utf-8",
            preexec_fn=lambda size=size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        assert (run.returncode, len(run.stderr.splitlines())) == (3, 1), run.stderr
    room.grade()
    assert same_output(room, unbroken)


def test_an_output_that_cannot_be_replaced_stays_whole(graded):
    before = (graded.out / "grades.csv").read_bytes()
    (graded.out / "results.json").unlink()
    (graded.out / "results.json").mkdir()
    assert "cannot write" in graded.again(status=3).stderr
    assert (graded.out / "grades.csv").read_bytes() == before
    assert list(graded.out.glob(".*.draft")) == []
