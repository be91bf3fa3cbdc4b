"""Wall time and peak memory of a command, with all the processes that it starts."""

import contextlib
import itertools
import os
import subprocess
import sys
import threading
import time
from typing import NamedTuple

import psutil

LNCSIG = [sys.executable, "-m", "lncsig_core"]
INTERVAL = 0.02
SAMPLES_A_SEARCH = 25  # for new processes, which takes enough CPU to slow the command


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def _watch(pid: int, ended: threading.Event, peaks: list[int]) -> None:
    """Pages that processes share count for each, so the sums err on the high side."""
    for sample in itertools.count():
        with contextlib.suppress(psutil.Error):  # one has just ended
            if not sample % SAMPLES_A_SEARCH:
                family = [parent := psutil.Process(pid), *parent.children(recursive=True)]
            peaks.append(sum(p.memory_info().rss for p in family if p.is_running()))
        if ended.wait(INTERVAL):
            return


def measure(command: list[object], **environment: str) -> Cost:
    started, peaks, ended = time.perf_counter(), [0], threading.Event()
    child = subprocess.Popen(
        list(map(str, command)), env=os.environ | environment, stdout=subprocess.DEVNULL
    )
    threading.Thread(target=_watch, args=(child.pid, ended, peaks), daemon=True).start()
    status = child.wait()
    ended.set()
    if status:
        raise subprocess.CalledProcessError(status, command)
    return Cost(time.perf_counter() - started, max(peaks) / 1e9)
