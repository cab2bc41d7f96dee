"""Installs as a user would: a new environment, away from the checkout, with no compiler."""

import csv
import json
import os
import shutil
import subprocess
import sys
import venv

import pytest

from tests.support import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def wheel(folder):
    command = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT]
    subprocess.run(command, check=True)
    return str(next(folder.glob("*.whl")))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_package_runs_grades_and_starts_a_course(tmp_path, source):
    venv.create(tmp_path / "env")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--python", shutil.which("python", path=programs)]
    subprocess.run([*pip, "install", "-q", "--no-compile", source(tmp_path)], check=True)

    home = tmp_path / "先生 の ホーム"
    shutil.copytree(ROOT / "examples/class", home / "class")
    environment = {"PATH": str(programs), "HOME": str(home), "PYTHONIOENCODING": "cp932"}
    environment["SYSTEMROOT"] = os.environ.get("SYSTEMROOT", "")

    def run(program, *arguments, cwd=home):
        command = [shutil.which(program, path=programs), *arguments]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode("cp932")
        return done.stdout

    game = json.loads(run("hil", "run", "maze", "--json"))
    assert (game["verdict"], game["toolchain"]) == ("passed", "zig")

    run("hil", "grade", "class", "--out", "grades", "--lang", "ja")
    with (home / "grades/grades.csv").open(encoding="utf-8-sig", newline="") as grades:
        scores = {float(row["score"]) for row in csv.DictReader(grades) if row["score"]}
    assert len(scores) > 2

    run("hil", "init", "授業")
    assert b" passed" in run("pytest", "scenarios/maze", cwd=home / "授業")
