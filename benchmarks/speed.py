"""Time lncsig beside its peers, on the same inputs and one thread, and check that answers agree.

    python benchmarks/speed.py [CASE ...] [--list] [--rscript PATH] [--peer-python PATH]

A CASE is the start of a case's name. Every module in `peers/` contributes its `CASES`.
The exit status is 1 if any answers disagree.
"""

import argparse
import importlib
import os
import pkgutil
import platform
import sys
from collections.abc import Iterator
from importlib.metadata import version

import peers
from peers import Case, MissingPeer
from threadpoolctl import threadpool_limits

COLUMNS = ("Work", "Peer", "Peer (s)", "lncsig (s)", "Ratio", "Target", "Agreement")


def discover() -> list[Case]:
    """Collect the cases of every module in `peers/`."""
    names = [f"peers.{module.name}" for module in pkgutil.iter_modules(peers.__path__)]
    return [case for name in names for case in getattr(importlib.import_module(name), "CASES", ())]


def compare(case: Case) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Yield a table row for each peer, and whether its answer agrees with ours."""
    inputs = case.inputs()
    ours = case.ours(inputs)
    for name, peer in case.peers.items():
        try:
            theirs = peer(inputs)
        except MissingPeer as reason:
            yield (case.title, name, "", f"{ours.seconds:.3g}", "", "", f"skipped: {reason}"), True
            continue
        agrees, evidence = case.agree(inputs, ours.answer, theirs.answer)
        ratio = theirs.seconds / ours.seconds
        missed = case.target is not None and ratio < case.target
        row = (
            case.title,
            f"{name} {theirs.version}".strip(),
            f"{theirs.seconds:.3g}" + (" (extrapolated)" if theirs.extrapolated else ""),
            f"{ours.seconds:.3g}",
            f"{ratio:.1f}x",
            "" if case.target is None else f"{case.target:g}x" + (" (missed)" if missed else ""),
            evidence if agrees else f"DISAGREES: {evidence}",
        )
        yield row, agrees


def main() -> int:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", help="run only cases whose names start so")
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    parser.add_argument("--rscript", default="Rscript", help="R, if it is not on the PATH")
    parser.add_argument(
        "--peer-python", default=sys.executable, help="a Python with adelie, which needs numpy 1"
    )
    options = parser.parse_args()
    peers.PROGRAMS.update({".R": options.rscript, ".py": options.peer_python})
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

    cases = discover()
    for start in options.cases:
        if not any(case.name.startswith(start) for case in cases):
            parser.error(f"no case starts with {start!r}; see --list")
    cases = [case for case in cases if case.name.startswith(tuple(options.cases or [""]))]
    if options.list:
        print("\n".join(f"{case.name:24} {case.title}" for case in cases))
        return 0

    versions = ", ".join(f"{name} {version(name)}" for name in ("lncsig", "numpy", "numba"))
    print(f"CPU time on one thread. Python {platform.python_version()}, {versions}.\n")
    print("| " + " | ".join(COLUMNS) + " |\n" + "|---" * len(COLUMNS) + "|")
    all_agree = True
    with threadpool_limits(1):
        for case in cases:
            for row, agrees in compare(case):
                print("| " + " | ".join(row) + " |", flush=True)
                all_agree &= agrees
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
