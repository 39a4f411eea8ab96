"""Times as people write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil import parser

DAY = 86_400
UNIT_SECONDS = {
    name: seconds
    for names, seconds in {
        "microsecond": 1e-6,
        "millisecond ms": 1e-3,
        "second sec s": 1,
        "minute min m": 60,
        "hour hr h": 3600,
        "day d": DAY,
        "week wk w": 7 * DAY,
        "month mo": 30 * DAY,
        "year yr y": 365 * DAY,
    }.items()
    for name in names.split()
}
NUMBER_WORDS = {"a": 1, "an": 1} | {
    word: number for number, word in enumerate(["one", "two", "three", "four", "five", "six", "seven"], 1)
}
NAMED_DAYS = {"now": 0, "today": 0, "yesterday": -1, "tomorrow": 1, "last week": -7, "next week": 7}
AMOUNT = rf"(\d+(?:\.\d+)?|(?:{'|'.join(NUMBER_WORDS)})(?= )) ?({'|'.join(UNIT_SECONDS)})s?\b"
SPAN = rf"(?:{AMOUNT}(?:,| and)? ?)+"
EXAMPLES = "write it like 2026-03-04T09:30:00Z, 2026-03-04, `2 days ago` or `in 3 hours`"
LONGEST_TIME = 80


def parse_time(value: object, now: datetime, zone: tzinfo) -> datetime:
    """An instant. A time without an offset is in `zone`. Raises ValueError with what to do instead."""
    try:
        parsed = value if isinstance(value, datetime) else _parse(" ".join(str(value).split()), now.astimezone(zone))
        instant = (parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)).astimezone(UTC)
        if 1900 <= instant.year <= 9000:
            return instant
    except OverflowError:
        pass
    raise ValueError(f"{value!r} is not in the years 1900 to 9000")


def _parse(text: str, now: datetime) -> datetime:
    if len(text) > LONGEST_TIME:
        raise ValueError(f"this is not a time; {EXAMPLES}")
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if text.isdigit() and len(text) == 13 else 1), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    return _relative(text.lower(), now) or _written_out(text)


def _relative(text: str, now: datetime) -> datetime | None:
    for pattern, sign in {f"{SPAN}ago": -1, f"in {SPAN}": 1, f"{SPAN}from now": 1}.items():
        if re.fullmatch(pattern, text):
            amounts = re.findall(AMOUNT, text)
            seconds = sum(float(NUMBER_WORDS.get(count, count)) * UNIT_SECONDS[unit] for count, unit in amounts)
            return now.astimezone(UTC) + timedelta(seconds=sign * seconds)
    if named := re.fullmatch(rf"({'|'.join(NAMED_DAYS)})(?:,?(?: at)? (.+))?", text):
        day = now + timedelta(days=NAMED_DAYS[named[1]])
        return _written_out(f"{day:%Y-%m-%d} {named[2].upper()}") if named[2] else day
    return None


def _written_out(text: str) -> datetime:
    def offset_of(name: str | None, offset: int | None) -> int | None:
        if name and offset is None:
            raise LookupError(name)
        return offset

    # dateutil reads GMT+2 as POSIX does, two hours behind.
    cleaned = re.sub(r"(?i)(UTC|GMT)(?=[+-])", "", text)
    day_first = not re.match(r"\d{4}", text)
    try:
        # Two readings, with different defaults and day orders, agree only if nothing was left to guess.
        first, second = (
            parser.parse(cleaned, default=datetime(*default), dayfirst=order, tzinfos=offset_of)  # noqa: DTZ001
            for default, order in (((2000, 1, 1), False), ((2004, 3, 3), day_first))
        )
    except LookupError as name:
        raise ValueError(f"the zone {name} in {text!r} is ambiguous; give an offset such as +01:00") from None
    except ValueError:
        raise ValueError(f"{text!r} is not a time; {EXAMPLES}") from None
    if str(first.year) not in text or first.year != second.year:
        raise ValueError(f"{text!r} is ambiguous without a four-digit year; {EXAMPLES}")
    if first != second:
        if (first.day, first.month) != (second.month, second.day):
            raise ValueError(f"{text!r} is not a whole date; {EXAMPLES}")
        raise ValueError(f"{text!r} is ambiguous; write {first:%Y-%m-%d} or {second:%Y-%m-%d}")
    return first
