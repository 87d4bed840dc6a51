"""The only code that changes a file: atomically, durably, and never over someone else's write."""

import ctypes
import errno
import hashlib
import os
import shutil
import signal
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

_NO_REPLACE, _EXCHANGE, _HERE = 1, 2, -100  # renameat2's flags, and AT_FDCWD


class Overtaken(Exception):
    """Someone else wrote the file first. Their version is in place."""


class InUse(Overtaken):
    """Another program has the file open for writing, and would write on into the old copy."""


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


def create(file: Path, content: bytes, mode: int = 0o666, *, locked: bool = False) -> None:
    """Make a file whose name must be free. Unless `locked`, others may be trying the same name."""
    scratch = scratch_for(file if locked else Path(file.parent, os.urandom(8).hex()))
    try:
        _fill(scratch, content, mode)
        move(scratch, file)
    finally:
        _discard(scratch)


def replace(file: Path, before: bytes, after: bytes) -> None:
    scratch = scratch_for(file)
    try:
        _fill(scratch, after, 0o600)
        _copy_ownership(file, scratch)
        if file.read_bytes() != before:
            raise Overtaken
        swapped = _rename_with(_EXCHANGE, scratch, file)
        if not swapped:
            os.replace(scratch, file)
    except BaseException:
        clear_scratch(file, before, after)
        raise
    # Once swapped out, the old file is beyond others' reach, so this second look is final.
    if swapped and (objection := _objection_to_dropping(scratch, before)):
        _rename_with(_EXCHANGE, scratch, file)
        if _objection_to_dropping(scratch, after):  # written to in the moment it was in place
            _keep_as_copy(scratch, file)
        _discard(scratch)
        raise objection
    _discard(scratch)
    _flush(file.parent)


def delete(file: Path, before: bytes) -> None:
    if file.read_bytes() != before:
        raise Overtaken
    scratch = scratch_for(file)
    os.replace(file, scratch)
    if scratch.read_bytes() != before:
        try:
            move(scratch, file)
        except Overtaken:
            _keep_as_copy(scratch, file)
        raise Overtaken
    _discard(scratch)
    _flush(file.parent)


def clear_scratch(file: Path, *known: bytes) -> None:
    """Remove what an interrupted write left beside a file, unless it is someone else's text."""
    scratch = scratch_for(file)
    if scratch.is_symlink() or not scratch.is_file():
        return
    content = scratch.read_bytes().rstrip(b"\0")  # a power cut can leave blank blocks
    if any(text.startswith(content) for text in known):
        scratch.unlink()
    else:
        _keep_as_copy(scratch, file)


def _keep_as_copy(scratch: Path, file: Path) -> None:
    """Name it as sync tools name theirs, so that it comes up as a conflict."""
    names = (file.with_stem(f"{file.stem} (conflicted copy {number})") for number in count(1))
    move(scratch, next(name for name in names if not os.path.lexists(name)))


def _objection_to_dropping(file: Path, expected: bytes) -> Overtaken | None:
    if _is_open_for_writing(file):
        return InUse()
    return Overtaken() if file.read_bytes() != expected else None


def _is_open_for_writing(file: Path) -> bool:
    """Linux grants a read lease only on a file that nobody has open for writing."""
    if sys.platform != "linux":
        return False
    import fcntl

    with open(file, "rb") as stream:
        try:
            # Breaking a lease sends a signal. The default, SIGIO, would end the process.
            fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return error.errno == errno.EAGAIN
    return False


def _rename_with(flag: int, source: Path, target: Path) -> bool:
    """Linux can check and rename in one step. False where the system or file system cannot."""
    if sys.platform != "linux":
        return False
    rename = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
    if rename is None:
        return False
    if rename(_HERE, os.fsencode(source), _HERE, os.fsencode(target), flag) == 0:
        return True
    code = ctypes.get_errno()
    if code in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        return False
    raise OSError(code, os.strerror(code), os.fspath(target))


def _fill(scratch: Path, content: bytes, mode: int) -> None:
    scratch.unlink(missing_ok=True)
    with open(scratch, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _discard(scratch: Path) -> None:
    if os.path.lexists(scratch):
        scratch.unlink()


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
