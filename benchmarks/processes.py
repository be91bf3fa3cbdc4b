"""Wall time and peak memory of a command, with all the processes that it starts."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from typing import NamedTuple

import psutil

LNCSIG = [sys.executable, "-m", "lncsig_core"]
INTERVAL = 0.02


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def _resident(process: psutil.Process) -> int:
    """Pages that processes share count for each, so this errs on the high side."""
    with contextlib.suppress(psutil.Error):  # one has just ended
        return sum(p.memory_info().rss for p in (process, *process.children(recursive=True)))
    return 0


def measure(command: list[object], **environment: str) -> Cost:
    started, peaks, ended = time.perf_counter(), [0], threading.Event()
    child = subprocess.Popen(
        list(map(str, command)), env=os.environ | environment, stdout=subprocess.DEVNULL
    )
    process = psutil.Process(child.pid)

    def watch() -> None:
        while not ended.wait(INTERVAL):
            peaks.append(_resident(process))

    threading.Thread(target=watch, daemon=True).start()
    status = child.wait()
    ended.set()
    if status:
        raise subprocess.CalledProcessError(status, command)
    return Cost(time.perf_counter() - started, max(peaks) / 1e9)
