"""A worker behind a socket on loopback, which the test itself starts."""

import os
import subprocess
import sys

import pytest

from tests.grading.support import FEW_MAZES, Classroom
from tests.maze_sketches import BY_VERDICT

SERVER = """
import sys
import execnet.script.socketserver as server
from execnet.gateway_base import get_execmodel

server.execmodel = get_execmodel("thread")
listening = server.bind_and_listen(("127.0.0.1", 0), server.execmodel)
print(listening.getsockname()[1], flush=True)
sys.stdout = sys.stderr
if sys.argv[1:]:
    import importlib.metadata
    real = importlib.metadata.version
    importlib.metadata.version = lambda name: sys.argv[1] if name == "uiap-hil" else real(name)
server.startserver(listening, loop=True)
"""
WITNESS = """
def test_where(play):
    import os
    play(Maze.from_seed(1))
    if "WITNESS" in os.environ:
        with open(os.environ["WITNESS"], "a", encoding="utf-8") as file:
            file.write("{}")
"""


@pytest.fixture
def serve(tmp_path):
    home, servers = tmp_path / "elsewhere", []
    home.mkdir()

    def serve(*arguments):
        own = {"TMPDIR": home, "WITNESS": tmp_path / "witness"}
        server = subprocess.Popen(
            [sys.executable, "-c", SERVER, *arguments],
            cwd=home,
            env={**os.environ, **{name: str(path) for name, path in own.items()}},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        servers.append(server)
        return f"--tx=socket=127.0.0.1:{int(server.stdout.readline())}"

    yield serve
    for server in servers:
        server.kill()
        server.communicate()


@pytest.mark.slow
def test_a_remote_worker_gives_the_same_results_batch_after_batch(tmp_path, serve):
    sketches = {"a": BY_VERDICT["passed"], "b": BY_VERDICT["crashed"]}
    room = Classroom(tmp_path / "here", sketches, FEW_MAZES + WITNESS.format("1"))
    worker = serve()
    room.grade(worker)
    room.set_scenarios(FEW_MAZES + WITNESS.format("2"))
    room.grade(worker)
    assert (tmp_path / "witness").read_text(encoding="utf-8") == "1122"

    remote = room.results, room.page("b")
    room.out.rename(room.folder / "remote")
    room.grade()
    assert (room.results, room.page("b")) == remote


@pytest.mark.slow
def test_a_worker_of_another_version_is_refused(tmp_path, serve):
    room = Classroom(tmp_path / "here", {"a": BY_VERDICT["passed"]})
    room.grade(serve("0.0.1"), status=3)
    assert (room.rows["a"]["score"], "has uiap-hil 0.0.1" in room.rows["a"]["notes"]) == ("", True)
