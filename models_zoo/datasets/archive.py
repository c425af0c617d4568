"""An upload as a set of files, whether it came as archives, a folder or one file.

Members are read in place and never written to disk.
"""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from io import BufferedReader, BytesIO
from pathlib import Path, PurePosixPath
from stat import S_ISLNK
from typing import IO, Any

from bs4 import UnicodeDammit

from models_zoo.errors import DataError

MAX_MEMBERS = 2_000_000
MAX_UNPACKED = 64 * 2**30
MAX_EXPANSION = 200
"""Real data seldom packs 50-fold. The limit holds only above `FREE_UNPACKED` bytes."""
FREE_UNPACKED = 2**29
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ENCODINGS = ("utf-8", "windows-1252")
ZIPPED_FORMATS = (".npz", ".xlsx", ".xlsm", ".xlsb", ".ods", ".pt", ".pth")
ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    size: int
    open: Callable[[], Any]
    is_link: bool = False

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def text(self) -> str:
        """By its byte-order mark, or in the first that fits. Guessing garbles valid UTF-8."""
        return UnicodeDammit(self.read() or b" ", user_encodings=ENCODINGS).unicode_markup or ""


@contextmanager
def opened(path: Path) -> Iterator[list[File]]:
    if not path.exists():
        raise DataError(f"There is no file {path}.")
    if path.is_file() and not path.stat().st_size:
        raise DataError("The file is empty.")
    with ExitStack() as stack:
        paths = sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]
        packed = sum(each.stat().st_size for each in paths)
        members = (file for each in paths for file in _files_of(each, path, len(paths), stack))
        files = _checked(members, packed)
        if not files:
            raise DataError("The archive or folder holds no files.")
        yield files


@contextmanager
def unzipped(file: File) -> Iterator[list[File]]:
    """The members of a format that is itself a zip, such as .npz."""
    with ExitStack() as stack:
        stream = stack.enter_context(file.open())
        # Seeking back in a packed member would unpack it all again.
        source = stream if type(stream) is BufferedReader else BytesIO(stream.read())
        yield _checked(_zip_members(source, stack), file.size)


def _files_of(path: Path, upload: Path, count: int, stack: ExitStack) -> Iterator[File]:
    name = path.relative_to(upload) if upload.is_dir() else Path(path.name)
    named = name.name.lower().endswith(ARCHIVES)
    is_one_packed = name.suffix.lower() in COMPRESSIONS and re.search(r"\.\w+$", name.stem)
    if name.suffix.lower() in ZIPPED_FORMATS or (not named and (count > 1 or is_one_packed)):
        yield _loose(path, name)
    elif zipfile.is_zipfile(path) or tarfile.is_tarfile(path):
        members = _zip_members if zipfile.is_zipfile(path) else _tar_members
        folder = (name.parent / name.name.partition(".")[0]).as_posix() if count > 1 else ""
        yield from (replace(file, path=folder / file.path) for file in members(path, stack))
    elif named:
        raise DataError(f"{name} is damaged or cut short: it is no valid archive.")
    else:
        yield _loose(path, name)


def _loose(path: Path, name: Path) -> File:
    return File(PurePosixPath(name.as_posix()), path.stat().st_size, partial(path.open, "rb"))


def _zip_members(source: Path | IO[bytes], stack: ExitStack) -> Iterator[File]:
    archive = stack.enter_context(zipfile.ZipFile(source))
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise DataError("The archive is protected by a password. Pack it without one.")
        if not member.is_dir():
            path = PurePosixPath(member.filename.replace("\\", "/"))
            is_link = S_ISLNK(member.external_attr >> 16)
            yield File(path, member.file_size, partial(archive.open, member), is_link)


def _tar_members(source: Path, stack: ExitStack) -> Iterator[File]:
    archive = stack.enter_context(tarfile.open(source))  # noqa: SIM115 (the stack closes it)
    for member in archive:
        if not member.isdir():
            opener = partial(archive.extractfile, member)
            yield File(PurePosixPath(member.name), member.size, opener, not member.isfile())


def _checked(members: Iterable[File], packed_size: int) -> list[File]:
    limit = min(MAX_UNPACKED, max(FREE_UNPACKED, MAX_EXPANSION * packed_size))
    files, unpacked = [], 0
    for file in members:
        if file.path.is_absolute() or ".." in file.path.parts:
            raise DataError(f"The archive holds a path that leads outside it: {file.path}")
        if file.is_link:
            raise DataError(f"The archive holds a link, {file.path}. Pack the file itself.")
        if file.suffix in COMPRESSIONS and not _is_litter(file.path):
            file = _decompressed(file, limit - unpacked)
        files.append(file)
        unpacked += file.size
        if unpacked > limit:
            raise DataError(
                f"The archive unpacks to more than {limit / 2**30:.1f} GiB, the limit for its size."
            )
        if len(files) > MAX_MEMBERS:
            raise DataError(f"The archive holds more than {MAX_MEMBERS:,} files.")
    return [file for file in files if not _is_litter(file.path)]


def _decompressed(file: File, most: int) -> File:
    """Its size is counted, as no header can be trusted for it, but only up to `most`."""

    @contextmanager
    def open_plain() -> Iterator[IO[bytes]]:
        with file.open() as packed, COMPRESSIONS[file.suffix](packed) as stream:
            yield stream

    size = 0
    with open_plain() as stream:
        while size <= most and (chunk := stream.read(2**22)):
            size += len(chunk)
    return File(file.path.with_suffix(""), size, open_plain)


def _is_litter(path: PurePosixPath) -> bool:
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
    return hidden or path.name.endswith(("~", ".bak")) or path.name.startswith("~$")
