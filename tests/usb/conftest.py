import tempfile

import pytest
import serial

from tests.usb.emulation import protocol_wired
from tests.usb.emulation.direct import DirectBus
from tests.usb.emulation.images import build
from tests.usb.emulation.lab import Lab


@pytest.fixture(autouse=True)
def _a_run_of_its_own(monkeypatch, tmp_path):
    """These tests may themselves run under xdist, and their benches must share nothing."""
    monkeypatch.delenv("PYTEST_XDIST_TESTRUNUID", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture
def puppet():
    return build("Puppet")


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Boards that are reached directly. They come and go at once, so no wait needs to be long."""
    handlers = [*serial.protocol_handler_packages, "tests.usb.emulation"]
    monkeypatch.setattr(serial, "protocol_handler_packages", handlers)

    def adapter_for(port, board):
        monkeypatch.setitem(protocol_wired.BOARDS, f"wired://{port}", board)
        return f"wired://{port}"

    bus = DirectBus()
    waits = {"reset_ms": 0, "release_ms": 0, "power_off_s": 0, "replug_wait_s": 0}
    lab = Lab(tmp_path, connect=bus.connect, adapter_for=adapter_for, bus=bus, **waits)
    lab.bus = bus
    yield lab
    lab.close()
