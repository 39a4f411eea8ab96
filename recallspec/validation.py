"""Reading a user's file, and saying what is wrong with it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from recallspec.contract import suggestion
from recallspec.errors import CannotRun

Location = Sequence[str | int]
MOST_MISTAKES_SHOWN = 10


class Form(BaseModel):
    """A part of a file that people type, in which an unknown key is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _suggest_for_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                hint = suggestion(str(key), list(cls.model_fields))
                raise PydanticCustomError("unknown_key", "unknown key '{key}'; {hint}", {"key": key, "hint": hint})
        return data


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CannotRun(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CannotRun(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None


def describe(error: ValidationError, place: Callable[[Location], str]) -> str:
    """One line for each mistake: `place` of its location, the path of keys, and the cause."""
    lines = []
    for mistake in error.errors()[:MOST_MISTAKES_SHOWN]:
        location = mistake["loc"]
        keys = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in location).lstrip(".")
        if mistake["type"] == "unknown_key":
            location = (*location, mistake["ctx"]["key"])
        cause = mistake["msg"].removeprefix("Value error, ")
        if mistake["type"] == "model_type":
            cause = "should be a set of keys with values"
        lines.append(": ".join(filter(None, [place(location), keys, cause])))
    if error.error_count() > len(lines):
        lines.append(f"and {error.error_count() - len(lines)} more")
    return "\n".join(lines)
