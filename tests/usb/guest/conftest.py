"""Fixtures of the checks that run inside the guest. tests/usb/test_on_usb.py starts them."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support import ROOT
from tests.usb.emulation.gadget import Socket
from tests.usb.emulation.guest import SHARE
from tests.usb.emulation.images import prebuilt
from tests.usb.emulation.lab import Lab
from tests.usb.emulation.wires import SerialServer

HEAD_START = 15


@pytest.fixture(scope="session")
def sockets():
    # Real boards do not wait for the host's processor, so the emulated ones come first.
    os.nice(-HEAD_START)
    return {socket.port: socket for socket in map(Socket, (0, 1))}


@pytest.fixture(scope="session")
def images():
    return {path.stem: prebuilt(path.read_bytes()) for path in SHARE.glob("*.bin")}


@pytest.fixture
def lab(tmp_path, sockets, images):
    adapters = []

    def connect(port, board, **options):
        sockets[port].connect(board, **options)

    def adapter_for(port, board):
        adapters.append(SerialServer(board))
        return adapters[-1].url

    lab = Lab(tmp_path, connect=connect, adapter_for=adapter_for, power_off_s=0.1)
    lab.install_arduino_cli(
        {"word": "MazeHID", "binary": images["maze"].binary.hex()},
        {"word": "SnakeHID", "binary": images["snake"].binary.hex()},
    )
    yield lab
    lab.close()
    for adapter in adapters:
        adapter.close()
    for socket in sockets.values():
        socket.connect(None)


@pytest.fixture
def scenarios(lab):
    """Runs the real `pytest scenarios/GAME`. Returns its status, and each test's complaint."""

    def run(game, *options, terminal=None):
        lab.write_config()
        report = lab.folder / "junit.xml"
        command = [sys.executable, "-m", "pytest", ROOT / "scenarios" / game, *options]
        command += [f"--junitxml={report}", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
        command += ["--assert=plain"]  # Rewriting doubles the time that pytest takes to start.
        session = ["setsid", "--ctty"] if terminal else []
        environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
        status = subprocess.run(
            ["nice", f"-n{HEAD_START}", *session, *command],
            cwd=lab.folder,
            env=environment,
            stdin=terminal,
        ).returncode
        cases = ElementTree.parse(report).iter("testcase")
        return status, [
            next((part.get("message") for part in case if part.get("message")), None)
            for case in cases
        ]

    return run
