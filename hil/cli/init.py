"""`hil init`: a teacher's own copy of everything that decides a grade."""

from __future__ import annotations

import shutil
from pathlib import Path

import click

import hil.grading
from hil.errors import UsageError
from hil.storage import shipped

_STARTER = Path(__file__).parent / "starter"


def _files() -> dict[Path, Path]:
    """Where each file goes in the new folder, and where it comes from."""
    scenarios = shipped("scenarios")
    return {
        Path("hil.toml"): _STARTER / "hil.toml",
        Path("pytest.ini"): _STARTER / "pytest.ini",
        Path("rubric.toml"): Path(hil.grading.__file__).with_name("rubric.toml"),
        **{Path(".github/workflows", file.name): file for file in _STARTER.glob("*.yml")},
        **{
            file.relative_to(scenarios.parent): file
            for file in sorted(scenarios.rglob("*"))
            if file.is_file() and "__pycache__" not in file.parts
        },
    }


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Put scenarios, a rubric, hil.toml and CI workflows in DIR, for you to edit.

    A file that is already there is left as it is.
    """
    files = _files()
    kept = [name for name in files if (folder / name).exists()]
    try:
        for name, source in files.items():
            if name not in kept:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, folder / name)
    except OSError as problem:
        raise UsageError(f"{problem.filename}: {problem.strerror}") from None
    for name in kept:
        click.echo(f"kept your {name}")
    click.echo(
        f"Wrote {len(files) - len(kept)} files to {folder}. There, try: pytest scenarios/maze"
    )
