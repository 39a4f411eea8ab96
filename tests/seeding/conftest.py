import json

import pytest

from recallspec.seeding.files import read_file


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Reads text, bytes or data as the file `input`, whose name says nothing of its format."""
    monkeypatch.chdir(tmp_path)

    def write_and_read(content):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / "input").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file("input")

    return write_and_read
