"""Time a whole process and watch its memory. Linux only: memory is read from /proc."""

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

# These can slow the peers' BLAS, which would flatter wordvec.
BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float
    peak_anonymous_mb: float


def anonymous_mb(pid: int) -> float:
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("RssAnon:"):
                return int(line.split()[1]) / 1024
    return 0.0


def measure(
    command: Sequence[object],
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | int | None = subprocess.DEVNULL,
    cwd: Path | None = None,
) -> Cost:
    """Run `command` to its end. Time spent suspended by Ctrl-Z is not counted."""
    env = {name: value for name, value in os.environ.items() if name not in BLAS_OVERRIDES}
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdin=stdin, stdout=stdout, cwd=cwd, env=env)

    def suspend(*_: object) -> None:
        nonlocal start
        child.send_signal(signal.SIGSTOP)
        since = time.perf_counter()
        os.kill(os.getpid(), signal.SIGSTOP)
        start += time.perf_counter() - since
        child.send_signal(signal.SIGCONT)

    previous = signal.signal(signal.SIGTSTP, suspend)
    anonymous = 0.0
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        anonymous = max(anonymous, anonymous_mb(child.pid))
        time.sleep(0.02)
    seconds = time.perf_counter() - start
    signal.signal(signal.SIGTSTP, previous)
    child.returncode = os.waitstatus_to_exitcode(ended[1])
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return Cost(seconds, ended[2].ru_maxrss / 1024, anonymous)
