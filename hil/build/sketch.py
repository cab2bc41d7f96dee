"""A sketch's sources, picked out of a folder, a file or an archive as students hand them in."""

from __future__ import annotations

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from hil.build.lexical import bare_code, defines_setup, included_names
from hil.errors import UsageError
from hil.storage import digest, shipped

MOST_FILES = 200
MOST_BYTES = 1024 * 1024
MOST_COPIES = 20
MOST_ENTRIES_SEARCHED = 20_000
MOST_BYTES_SEARCHED = 64 * 1024 * 1024

CODE_SUFFIXES = (".c", ".cpp", ".cc", ".cxx", ".s")
SOURCE_SUFFIXES = (".ino", *CODE_SUFFIXES, ".h", ".hpp", ".hh", ".tpp", ".ipp", ".inc")

_UNPORTABLE_NAME = re.compile(
    r'[\x00-\x1f"*:<>?\\|\ud800-\udfff]|[^/]{81}|.{161}|[. ]/'
    r"|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)[./]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sketch:
    name: str
    files: Mapping[str, bytes]
    """Sources only, by relative POSIX name."""
    main: str
    """The tab that comes first."""

    @cached_property
    def digest(self) -> str:
        """Of all that a build depends on, which the sketch's own name is not."""
        return digest(self.main, *(part for file in sorted(self.files.items()) for part in file))

    @property
    def tabs(self) -> list[str]:
        """The `.ino` files, in the order in which the IDE joins them."""
        others = (name for name in self.files if _is_tab(name) and name != self.main)
        return [self.main, *sorted(others)]

    @cached_property
    def game(self) -> str | None:
        """The game whose class the code uses. None if it uses none, or several."""
        classes = {header.stem: header.parent.name for header in game_headers().values()}
        words = {
            word.decode()
            for name, source in self.files.items()
            if not is_game_header(name)
            for word in re.findall(rb"\b\w+HID\b", bare_code(source))
        }
        games = {classes[word] for word in words & classes.keys()}
        return games.pop() if len(games) == 1 else None


@cache
def game_headers() -> Mapping[str, Path]:
    """Our copy of each game's header, by its file name."""
    return {
        path.name: path
        for path in sorted(shipped("firmware").glob("*/*HID.h"))
        if path.parent.name != "runtime"
    }


def is_game_header(name: str) -> bool:
    return PurePosixPath(name).name.lower() in map(str.lower, game_headers())


def is_source(name: str) -> bool:
    return name.lower().endswith(SOURCE_SUFFIXES)


def is_compiled(name: str) -> bool:
    """Whether the IDE compiles this file on its own: it does so beside the tabs and in `src`."""
    return name.lower().endswith(CODE_SUFFIXES) and ("/" not in name or name.startswith("src/"))


def supplied_headers(sketch: Sketch) -> dict[str, bytes]:
    """Our game headers, but for those of which the sketch has its own."""
    own = {name.lower() for name in sketch.files}
    headers = game_headers().items()
    return {name: path.read_bytes() for name, path in headers if name.lower() not in own}


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def stage_sketch(sketch: Sketch, parent: Path) -> Path:
    """Write the sketch into a new folder in `parent`, named like its main tab as the IDE wants."""
    folder = parent / PurePosixPath(sketch.main).stem
    write_files({**supplied_headers(sketch), **sketch.files}, folder)
    return folder


def load_sketch(path: str | os.PathLike[str]) -> Sketch:
    """The sketch in a folder, an `.ino` file or a ZIP."""
    path = Path(path)
    try:
        if path.is_dir():
            return _choose(path.resolve().name, _read_folder(path), str(path))
        if not path.is_file():
            raise UsageError(f"{path}: there is no such file or folder")
        if path.suffix.lower() == ".ino":
            return _load_tab(path.resolve())
        if path.suffix.lower() == ".zip":
            from hil.build.archive import read_zip

            return _choose(path.stem, read_zip(path, wanted=_is_worth_reading), str(path))
    except OSError as problem:
        raise UsageError(f"{problem.filename or path}: {problem.strerror}") from None
    raise UsageError(f"{path} is not a sketch; give a sketch folder, an .ino file or a .zip")


def sketch_from_files(name: str, files: Mapping[str, bytes]) -> Sketch:
    """The one sketch among `files`, at any depth. Other kinds of file are passed over."""
    return _choose(name, files, name)


def _is_tab(name: str) -> bool:
    return name.lower().endswith(".ino") and "/" not in name


def _is_worth_reading(name: str) -> bool:
    return is_source(name) or name.lower().endswith(".ino.txt")


def _nfc(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _listed(names: Iterable[str]) -> str:
    names = sorted(names)
    return ", ".join(names[:4]) + (", …" if len(names) > 4 else "")


def _choose(name: str, files: Mapping[str, bytes], label: str) -> Sketch:
    paths = {
        PurePosixPath(_nfc(file)): content
        for file, content in files.items()
        if not re.search(r"^/|(?:^|/)(?:\.|__MACOSX/)", file)
    }
    folders = {path.parent for path in paths if _is_tab(path.name)}
    if not folders:
        misnamed = [path.name for path in paths if path.name.lower().endswith(".ino.txt")]
        remedy = f"; take .txt off the name of {misnamed[0]}" if misnamed else ""
        raise UsageError(f"{label} holds no sketch (.ino file){remedy}")
    # As in the IDE, a sketch's subfolders may hold old versions of it.
    outermost = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
    found: dict[str, Sketch] = {}
    for folder in outermost:
        inside = {
            path.relative_to(folder).as_posix(): content
            for path, content in paths.items()
            if path.is_relative_to(folder) and is_source(path.name)
        }
        sketch = _assemble(_nfc(name), folder.name or _nfc(name), inside, label)
        found.setdefault(sketch.digest, sketch)
        if len(found) > 1 or len(outermost) > MOST_COPIES:
            places = _listed(map(str, outermost))
            raise UsageError(f"{label} holds more than one sketch ({places}); choose one")
    return found.popitem()[1]


def _assemble(name: str, folder_name: str, files: Mapping[str, bytes], label: str) -> Sketch:
    """The sketch that the files of one folder make."""
    tabs = sorted(filter(_is_tab, files), key=lambda tab: (tab[:-4] != folder_name, len(tab), tab))
    whole = [tab for tab in tabs if defines_setup(files[tab])]
    if len({files[tab] for tab in whole}) > 1:
        raise UsageError(
            f"{label} holds more than one sketch ({_listed(whole)} each have a setup()); choose one"
        )
    main = tabs[0] if tabs[0][:-4] == folder_name or not whole else whole[0]
    copies = set(whole[1:])
    kept = [
        file
        for file in files
        if file not in copies and ("/" not in file or file.startswith("src/"))
    ]
    return _checked(name, {file: files[file] for file in _with_included(kept, files)}, main, label)


def _with_included(names: Iterable[str], files: Mapping[str, bytes]) -> list[str]:
    """`names`, and those of `files` that they include."""
    by_name = {file.lower(): file for file in files}
    pending = list(names)
    reached = set(pending)
    while pending:
        file = pending.pop()
        for included in set(included_names(files[file])):
            for folder in ("", posixpath.dirname(file)):
                path = posixpath.normpath(posixpath.join(folder, _nfc(included)))
                if (other := by_name.get(path.lower())) and other not in reached:
                    reached.add(other)
                    pending.append(other)
    return sorted(reached)


def _checked(name: str, files: Mapping[str, bytes], main: str, label: str) -> Sketch:
    if len(files) > MOST_FILES:
        raise UsageError(f"{label} has more than the limit of {MOST_FILES} source files")
    if sum(map(len, files.values())) > MOST_BYTES:
        raise UsageError(f"{label} has more than the limit of {MOST_BYTES >> 20} MiB of source")
    for file in files:
        if _UNPORTABLE_NAME.search(file):
            raise UsageError(f"{label}: rename {file[:80]!r}; not every system allows that name")
    taken = [file.lower() for file in files]
    taken += {str(folder).lower() for file in files for folder in PurePosixPath(file).parents}
    if clashes := [file for file in files if taken.count(file.lower()) > 1]:
        raise UsageError(f"{label}: rename {clashes[0]}; another name differs only in its case")
    return Sketch(name, files, main)


def _load_tab(path: Path) -> Sketch:
    folder, main = path.parent, _nfc(path.name)
    if (folder / f"{folder.name}.ino").is_file():
        try:
            sketch = load_sketch(folder)
            if main in sketch.files:
                return sketch
        except UsageError:
            pass  # The file was named to settle which of several sketches is meant.
    # A loose file, as in a downloads folder, owns only the neighbours that it refers to.
    files = {_nfc(n): content for n, content in _read_folder(folder, loose=True).items()}
    files[main] = _read_source(path)
    whole = [tab for tab in files if _is_tab(tab) and defines_setup(files[tab])]
    tabs = list(filter(_is_tab, files)) if whole == [main] else [main]
    stems = {PurePosixPath(file).with_suffix("") for file in _with_included(tabs, files)}
    code = [
        file
        for file in files
        if file.lower().endswith(CODE_SUFFIXES) and PurePosixPath(file).with_suffix("") in stems
    ]
    kept = {file: files[file] for file in _with_included(tabs + code, files)}
    return _checked(_nfc(path.stem), kept, main, str(path))


def _read_source(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def _read_folder(root: Path, *, loose: bool = False) -> dict[str, bytes]:
    """The sources under `root`; if `loose`, only its own and those in `src`."""
    files: dict[str, bytes] = {}
    entries = size = 0
    inside = root.resolve()
    for parent, folders, names in os.walk(root):
        if loose and Path(parent) == root:
            folders[:] = [folder for folder in folders if folder == "src"]
        # Resolving also finds Windows junctions, which the walk would follow.
        folders[:] = [
            folder
            for folder in folders
            if folder[0] != "." and Path(parent, folder).resolve().is_relative_to(inside)
        ]
        entries += len(folders) + len(names)
        for name in filter(_is_worth_reading, names):
            path = Path(parent, name)
            if name[0] != "." and path.is_file() and path.resolve().is_relative_to(inside):
                content = files[path.relative_to(root).as_posix()] = _read_source(path)
                size += len(content)
            if size > MOST_BYTES_SEARCHED:
                break
        if entries > MOST_ENTRIES_SEARCHED or size > MOST_BYTES_SEARCHED:
            raise UsageError(f"{root} holds too many files to search; give the sketch's own folder")
    return files
