"""The project as users get it: from a wheel or a git address, away from the checkout."""

import os
import re
import subprocess
import sys
import zipfile

import pytest

from tests.support import ROOT

# Nothing of the checkout's own environment may stand in for what the install must bring.
CLEAN_PATH = os.pathsep.join([f"{sys.base_prefix}/bin", os.defpath])


def shell(script, folder, **variables):
    env = {**os.environ, "PATH": CLEAN_PATH, "PIP_CONSTRAINT": str(ROOT / "requirements.lock"), **variables}
    result = subprocess.run(
        ["sh", "-e", "-c", script], cwd=folder, env=env, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout


@pytest.fixture
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def test_the_guide_works_from_a_wheel_in_an_empty_folder(wheel, tmp_path):
    guide = (ROOT / "docs/check-your-implementation.md").read_text()
    commands, promised = (re.findall(f"```{kind}\n(.*?)```", guide, re.DOTALL) for kind in ("sh", "text"))
    also = "recallspec check reference --strict\nrecallspec seed demo --dry-run\nrecallspec explain CTX-1"

    output = shell("".join(commands) + also, tmp_path, RECALLSPEC=str(wheel))

    assert [line for line in "".join(promised).splitlines() if line not in output] == []
    assert "FAILED: HIST-3, HIST-5 " in output
    assert "PASSED: 56 of 56" in output
    assert "def test_blocks_come_in_order" in output
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.partition("/")[0] for name in names if ".dist-info" not in name} == {"recallspec", "reference_app"}
    assert {"recallspec/e2e/test_page.py", "reference_app/page/static/index.html"} <= set(names)


def test_the_last_commit_installs_from_a_git_address(tmp_path):
    script = 'python3 -m venv v; v/bin/pip install -q "git+file://$SOURCE"; v/bin/recallspec check reference --strict'

    assert "PASSED: 56 of 56" in shell(script, tmp_path, SOURCE=str(ROOT))
