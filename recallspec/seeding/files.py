"""Reads a file to seed, telling its format from its content."""

import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from recallspec.domain import Scenario
from recallspec.errors import CannotRun
from recallspec.paths import bundled
from recallspec.seeding.exports import Thread, format_of, scenario_from_threads
from recallspec.seeding.scenario import scenario_from
from recallspec.seeding.yaml_text import YamlText
from recallspec.validation import Location, describe, read_text, syntax_hint

MOST_BYTES = 1 << 30
NOT_SPACE = re.compile(r"[^\s\ufeff]")
# Braces around unquoted keys are YAML; anything else that starts with a bracket is meant as JSON.
STARTS_AS_JSON = re.compile(r'\s*(//|\[|\{\s*["}])')


def read_file(name: str | Path) -> Scenario:
    """Raises CannotRun with the file, the place and the cause."""
    path = _find(name)
    if path.is_file() and zipfile.is_zipfile(path):
        raise CannotRun(f"{path}: is a zip archive; unpack it, and give the conversations.json inside")
    text = read_text(path, MOST_BYTES)
    if not STARTS_AS_JSON.match(text):
        document = YamlText(text, str(path))
        return _scenario(document.data, document.place)

    values = list(_json_values(text, path))
    [(_, first), *others] = values
    if not others and isinstance(first, dict) and not format_of(first):
        # Again, so that numbers stay as typed and a repeated key does not hide the first.
        data = json.loads(text, parse_float=str, strict=False, object_pairs_hook=lambda pairs: _once_each(pairs, path))
        return _scenario(data, lambda _: str(path))
    if not others and isinstance(first, list):
        items = [(f"{path}: conversation {number}", item) for number, item in enumerate(first, 1)]
    else:
        items = [(f"{path}:{line}", item) for line, item in values]
    return scenario_from_threads((_thread(item, place) for place, item in items), len(items))


def shipped_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("examples/scenarios").glob("*.yaml"))}


def _find(name: str | Path) -> Path:
    if Path(name).exists():
        return Path(name)
    if shipped := shipped_scenarios().get(str(name)):
        return shipped
    raise CannotRun(f"{name}: no such file. The shipped scenarios are {', '.join(shipped_scenarios())}.")


def _json_values(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line: one for JSON, many for JSONL."""
    decoder = json.JSONDecoder(strict=False)
    line, counted, end = 1, 0, 0
    while start := NOT_SPACE.search(text, end):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            cause = error.msg + syntax_hint(text, error.lineno)
            raise CannotRun(f"{path}:{error.lineno}:{error.colno}: not valid JSON: {cause}") from None
        except (RecursionError, ValueError):
            raise CannotRun(f"{path}:{line}: the JSON is nested too deeply, or has too long a number") from None
        yield line, value


def _once_each(pairs: list[tuple[str, Any]], path: Path) -> dict[str, Any]:
    if len(unique := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise CannotRun(f"{path}: the key {key!r} is given twice in one object")
    return unique


def _scenario(data: Any, place: Callable[[Location], str]) -> Scenario:
    if not isinstance(data, dict):
        raise CannotRun(f"{place(())}: not a scenario, a ChatGPT or Claude export, or OpenAI chat JSONL")
    try:
        return scenario_from(data)
    except ValidationError as error:
        raise CannotRun(describe(error, place)) from None


def _thread(item: Any, place: str) -> Thread:
    if (format := format_of(item)) is None:
        raise CannotRun(f"{place}: has no `mapping` (ChatGPT), `chat_messages` (Claude) or `messages` (OpenAI)")
    try:
        return format.model_validate(item).thread()
    except ValidationError as error:
        raise CannotRun(describe(error, lambda _: place)) from None
