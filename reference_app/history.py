"""The token budget. No input or output here."""

from collections.abc import Iterable

from reference_app.records import Message, Role


def count_tokens(text: str) -> int:
    """`Math.ceil(text.length / 4)`, with JavaScript's idea of length."""
    utf16_units = len(text.encode("utf-16-le")) // 2
    return (utf16_units + 3) // 4


def trim_to_budget(newest_first: Iterable[tuple[Role, str, int]], token_budget: int) -> list[Message]:
    """The longest run of newest messages that fits, oldest first."""
    kept: list[Message] = []
    for role, content, token_count in newest_first:
        token_budget -= token_count
        if token_budget < 0:
            break
        kept.append({"role": role, "content": content})
    return kept[::-1]
