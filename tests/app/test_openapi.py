import subprocess
import sys
from pathlib import Path

from recallspec.model import Answer
from tests.support import ROOT


def test_schemathesis_finds_no_server_error_and_no_mismatch(stack, user, model, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", ROOT / "docs/openapi.yaml"]
    command += ["--url", stack.app.url, "--header", f"Authorization: Bearer {user.account.token}"]
    command += ["--seed", "1", "--max-examples", "25", "--no-color"]
    # JSON Schema cannot say "not blank" or "this key is not yet used", so valid-looking input may be refused.
    # A cleared history is empty, not gone.
    command += ["--checks", "all", "--exclude-checks", "positive_data_acceptance,use_after_free"]
    # The contract checks a session's expiry before the input.
    config = "[checks.negative_data_rejection]\nexpected-statuses = [400, 401, 404, 405, 410, 422]"
    (tmp_path / "schemathesis.toml").write_text(config)

    with model.scripted(lambda _: Answer('{"facts": [{"category": "a", "fact": "b"}]}')):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert result.returncode == 0, result.stdout[-6000:]
    assert "Tested: 10" in result.stdout
    assert model.calls, "no generated request got as far as a turn"
