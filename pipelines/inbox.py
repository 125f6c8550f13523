"""Which files in an inbox have arrived whole."""

import fcntl
import logging
import signal
import sys
import time
from pathlib import Path

log = logging.getLogger(__name__)

SETTLE_SECONDS, LONGEST_STALL_SECONDS = 2, 3600
UNFINISHED = ("*.part", "*.partial", "*.filepart", "*.crdownload", "*.tmp", ".*", "~$*")


def settled_files(inbox: Path) -> list[Path]:
    """Oldest first, so that the newest release wins. A file that is still growing waits for the next run."""
    files = [path for path in inbox.glob("*") if path.is_file() and not any(map(path.match, UNFINISHED))]
    before = {path: state for path in files if (state := state_of(path))}
    if any(time.time() - changed < SETTLE_SECONDS for changed, _ in before.values()):
        time.sleep(SETTLE_SECONDS)
    settled = []
    for path in sorted(before, key=lambda path: (before[path][0], path.name)):
        if state_of(path) == before[path] and not is_open_for_writing(path):
            settled.append(path)
        else:
            log.info("%s is still being written. It waits for the next run.", path.name)
    return settled


def state_of(path: Path) -> tuple[float, int] | None:
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return found.st_mtime, found.st_size


def is_open_for_writing(path: Path) -> bool:
    """A stalled copy does not grow, but Linux grants no read lease on a file that has a writer."""
    if sys.platform != "linux":
        return False
    try:
        with path.open("rb") as file:
            # A writer that comes during the lease is announced by a signal, and the usual one would be fatal.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        # A network file system also refuses when it cannot tell, which must not hold a file up for ever.
        return time.time() - path.stat().st_mtime < LONGEST_STALL_SECONDS
    except OSError:  # It is another user's file.
        return False
    return False
