"""An upload as a set of files, whether it came as a zip, a tar, a folder or one file.

Members are read in place and never written to disk.
"""

import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from stat import S_ISLNK
from typing import IO, Any

from models_zoo.errors import DataError

MAX_MEMBERS = 2_000_000
MAX_UNPACKED = 64 * 2**30
MAX_EXPANSION = 200
"""Real data seldom packs 50-fold. The limit holds only above `FREE_UNPACKED` bytes."""
FREE_UNPACKED = 2**29


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    size: int
    open: Callable[[], Any]
    is_link: bool = False

    @property
    def name(self) -> str:
        return self.path.name

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()


@contextmanager
def opened(path: Path) -> Iterator[list[File]]:
    if not path.exists():
        raise DataError(f"There is no file {path}.")
    with ExitStack() as stack:
        if path.is_dir():
            files = [_loose(p, p.relative_to(path)) for p in sorted(path.rglob("*")) if p.is_file()]
        elif not (size := path.stat().st_size):
            raise DataError("The file is empty.")
        elif zipfile.is_zipfile(path):
            files = _checked(_zip_members(path, stack), size)
        elif tarfile.is_tarfile(path):
            files = _checked(_tar_members(path, stack), size)
        elif path.suffix.lower() in (".zip", ".npz", ".tar", ".tgz"):
            raise DataError(f"The file is damaged or cut short: it is no valid {path.suffix} file.")
        else:
            files = [_loose(path, Path(path.name))]
        files = [file for file in files if not _is_litter(file.path)]
        packed = [file for file in files if file.path.suffix.lower() == ".npz"]
        if len(packed) == 1:  # an .npz is itself a zip of arrays
            files += _checked(_zip_members(BytesIO(packed[0].read()), stack), packed[0].size)
        if not files:
            raise DataError("The archive or folder holds no files.")
        yield files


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
        files.append(file)
        unpacked += file.size
        if unpacked > limit:
            raise DataError(
                f"The archive unpacks to more than {limit / 2**30:.1f} GiB, the limit for its size."
            )
        if len(files) > MAX_MEMBERS:
            raise DataError(f"The archive holds more than {MAX_MEMBERS:,} files.")
    return files


def _is_litter(path: PurePosixPath) -> bool:
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
    return hidden or path.name.endswith(("~", ".bak"))
