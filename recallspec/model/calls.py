"""A model call, whatever its wire format, and the ways in which it can end."""

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from recallspec.domain import Message

JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')


@dataclass(frozen=True)
class Answer:
    """`finished=False` breaks the answer off before the provider's closing event or last byte."""

    text: str | None
    finished: bool = True


@dataclass(frozen=True)
class HttpError:
    """Any raw response. By default a 500 whose retry hint keeps the SDKs' own retries quick."""

    status: int = 500
    body: str = '{"type": "error", "error": {"type": "api_error", "message": "A failure on request."}}'
    headers: Mapping[str, str] = field(default_factory=lambda: {"retry-after-ms": "1"})


@dataclass(frozen=True)
class Dropped:
    """The connection closes with no response."""


Outcome = Answer | HttpError | Dropped


@dataclass(eq=False)
class Call:
    body: dict[str, Any]
    # System and developer messages included.
    messages: list[Message]
    # Put into the answer, so that a reply leads back to its call.
    mark: str = field(default_factory=lambda: f"ans{secrets.token_hex(5)}")
    outcome: Outcome | None = None

    @property
    def prompt(self) -> list[Message]:
        return [message for message in self.messages if message.role not in ("system", "developer")]

    def mentions(self, text: str) -> bool:
        """Whether the text is anywhere in the request, verbatim or JSON-escaped."""
        return any(text in haystack for haystack in self._haystacks)

    def ends_with(self, text: str) -> bool:
        """Whether this is a call to answer that text, not one that merely quotes it."""
        return bool(self.prompt) and self.prompt[-1].content.rstrip().endswith(text.rstrip())

    @cached_property
    def _haystacks(self) -> tuple[str, str]:
        whole = "\n".join([*(message.content for message in self.messages), *_strings(self.body)])
        return whole, JSON_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), whole)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
