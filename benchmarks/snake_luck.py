"""How much a sketch's result in the snake scenarios depends on the grading seed."""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from hil.storage import shipped


def completions(firmware: Path, seed: int) -> list[float]:
    """The share of its steps that the sketch survived, for each game of the scenarios."""
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.xml")
        options = [f"--hil-firmware={firmware}", f"--hil-seed={seed}", "--hil-board=virtual"]
        command = [sys.executable, "-m", "pytest", str(shipped("scenarios") / "snake"), *options]
        subprocess.run([*command, f"--junitxml={report}"], cwd=scratch, capture_output=True)
        figures = (found.attrib for found in ElementTree.parse(report).iter("property"))
        return [float(f["value"]) for f in figures if f["name"].endswith("completion")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("firmware", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()

    print("| sketch | games | mean completion | standard deviation | won | standard deviation |")
    print("| --- " * 6 + "|")
    for firmware in options.firmware:
        runs = [completions(firmware.resolve(), seed) for seed in range(options.seeds)]
        means = [statistics.mean(run) for run in runs]
        wins = [run.count(1) / len(run) for run in runs]
        print(
            f"| {firmware.name} | {len(runs[0])} "
            f"| {statistics.mean(means):.3f} | {statistics.stdev(means):.3f} "
            f"| {statistics.mean(wins):.3f} | {statistics.stdev(wins):.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
