"""The only code that changes a file: atomically, durably, and never over someone else's write."""

import ctypes
import errno
import hashlib
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

_NO_REPLACE, _EXCHANGE, _HERE = 1, 2, -100


class Overtaken(Exception):
    """Someone else wrote the file first. Their version is in place."""


def _rename_with(flag: int, source: Path, target: Path) -> bool:
    """Linux can check and rename in one step. False where the system or file system cannot."""
    rename = sys.platform == "linux" and getattr(
        ctypes.CDLL(None, use_errno=True), "renameat2", None
    )
    if not rename:
        return False
    if rename(_HERE, os.fsencode(source), _HERE, os.fsencode(target), flag) == 0:
        return True
    code = ctypes.get_errno()
    if code in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        return False
    raise OSError(code, os.strerror(code), os.fspath(target))


def scratch_for(file: Path) -> Path:
    return file.with_name(f".curator-{hashlib.sha256(os.fsencode(file.name)).hexdigest()[:12]}.tmp")


def move(source: Path, target: Path) -> None:
    """Rename to a name that must be free."""
    try:
        if not _rename_with(_NO_REPLACE, source, target):
            if os.path.lexists(target):
                raise Overtaken
            os.rename(source, target)
    except FileExistsError:
        raise Overtaken from None
    for folder in {source.parent, target.parent}:
        _flush(folder)


def create(file: Path, content: bytes, mode: int = 0o666) -> None:
    scratch = scratch_for(file)
    try:
        _fill(scratch, content, mode)
        move(scratch, file)
    finally:
        scratch.unlink(missing_ok=True)


def replace(file: Path, before: bytes, after: bytes) -> None:
    scratch = scratch_for(file)
    try:
        _fill(scratch, after, 0o600)
        _copy_ownership(file, scratch)
        if file.read_bytes() != before:
            raise Overtaken
        if not _rename_with(_EXCHANGE, scratch, file):
            os.replace(scratch, file)
        elif scratch.read_bytes() != before:  # written between the check and the swap
            _rename_with(_EXCHANGE, scratch, file)
            raise Overtaken
        _flush(file.parent)
    finally:
        scratch.unlink(missing_ok=True)


def delete(file: Path, before: bytes) -> None:
    if file.read_bytes() != before:
        raise Overtaken
    file.unlink()
    _flush(file.parent)


def _fill(scratch: Path, content: bytes, mode: int) -> None:
    scratch.unlink(missing_ok=True)
    with open(scratch, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _copy_ownership(file: Path, scratch: Path) -> None:
    status = file.stat()
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(scratch, status.st_uid, status.st_gid)
    shutil.copystat(file, scratch)
    os.utime(scratch)


def _flush(folder: Path) -> None:
    with suppress(OSError):  # not every system can flush a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
