"""Helpers for tests that run the command line."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
RECALLSPEC = [sys.executable, "-m", "recallspec"]


def recallspec(*arguments, cwd=None, env=None):
    return subprocess.run(
        [*RECALLSPEC, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def statuses(report_folder):
    report = json.loads((report_folder / "report.json").read_text())
    return {requirement["id"]: requirement["status"] for requirement in report["requirements"]}


def edited_reference(folder, *edits):
    """A copy of the reference app with (file, old, new) replacements; an empty `old` is the file's start."""
    for name in ("reference_app", "migrations"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for file, old, new in edits:
        path = folder / "reference_app" / file
        source = path.read_text(encoding="utf-8")
        assert not old or source.count(old) == 1, f"{file} has {source.count(old)} of {old!r}: update the edit"
        path.write_text(source.replace(old, new, 1), encoding="utf-8")
    return folder / "reference_app"


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result
