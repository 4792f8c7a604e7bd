"""Run the benchmarks that are named, or all of them, and print a Markdown table for each."""

import compileall
import os
import platform
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row

AREAS = sorted(
    path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if "def measure(" in path.read_text("utf-8")
)


def duration(seconds: float) -> str:
    unit, size = next((pair for pair in (("s", 1), ("ms", 1e-3)) if seconds >= pair[1]), ("µs", 1e-6))
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def line(row: Row) -> str:
    if row.seconds is None:
        return f"| {row.work} | skipped | | | | {row.note} |"
    peer = ratio = goal = ""
    if row.peer_seconds:
        gain = row.peer_seconds / row.seconds
        peer, ratio = f"{row.peer}, {duration(row.peer_seconds)}", f"{float(f'{gain:.3g}'):g}x"
        goal = f"{row.goal:g}x: {'met' if gain >= row.goal else '**missed**'}" if row.goal else ""
    return f"| {row.work} | {duration(row.seconds)} | {peer} | {ratio} | {goal} | {row.note} |"


def main(areas: list[str]) -> None:
    if len(areas) == 1:
        compileall.compile_dir(Path(__file__).parents[1] / "symbayes", quiet=1)  # An installed package is compiled too.
        print(f"\n### {areas[0].capitalize()}\n\n| Work | Time | Peer | Ratio | Goal | Note |\n{'|---' * 6}|")
        for row in import_module(f"benchmarks.{areas[0]}").measure():
            print(line(row), flush=True)
        return
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its idle threads spin, which would count as processor time.
    for area in areas or AREAS:  # a process each, so that none warms another's caches
        subprocess.run([sys.executable, "-m", "benchmarks", area], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
