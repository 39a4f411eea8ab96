from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from recallspec.seeding.times import parse_time

NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("instant", "spellings"),
    {
        "2026-03-04 09:30": [
            "2026-03-04T09:30:00Z",
            "2026-03-04t09:30:00z",
            "2026-03-04 09:30",
            "2026-03-04 11:30:00 +02:00",
            "2026-03-04 11:30 GMT+2",
            "2026-03-04 09:30 UTC",
            "2026/03/04 9:30",
            "March 4, 2026 9:30 AM",
            "4 Mar 2026 09:30",
            "Wed, 04 Mar 2026 09:30:00 GMT",
            "1772616600",
            "1772616600000",
        ],
        "2026-03-25": ["2026-03-25", "2026-3-25", "25/03/2026", "3/25/2026", "25.03.2026", "25th March 2026"],
        "2026-04-04": ["04/04/2026"],
        "2026-06-13 12:00": ["2 days ago", "2 Days Ago", "two days ago", "2d ago", "48h ago", "1 day and 24 hours ago"],
        "2026-06-15 10:30": ["1.5 hours ago", "90 min ago", "an hour, 30 minutes ago"],
        "2026-06-22 12:00": ["in 7 days", "in a week", "1 week from now", "next week"],
        "2026-06-14 09:00": ["yesterday at 9am", "Yesterday 09:00"],
        "2026-06-15 12:00": ["now", " today "],
    }.items(),
)
def test_the_usual_spellings(instant, spellings):
    wanted = datetime.fromisoformat(instant).replace(tzinfo=UTC)

    assert {text: parse_time(text, NOW, UTC) for text in spellings} == dict.fromkeys(spellings, wanted)


def test_a_time_without_an_offset_is_in_the_given_zone():
    assert parse_time("2026-03-04 09:30", NOW, ZoneInfo("Asia/Tokyo")) == datetime(2026, 3, 4, 0, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2026", "ambiguous; write 2026-03-04 or 2026-04-03"),
        ("03.04.2026 10:00", "ambiguous"),
        ("25/03/26", "four-digit year"),
        ("12:30", "four-digit year"),
        ("March 2026", "not a whole date"),
        ("2026-03-04 09:30 IST", "the zone IST"),
        ("2026-02-30", "not a time"),
        ("2026-25-03", "not a time"),
        ("2 days", "not a time"),
        ("2 dayz ago", "not a time"),
        ("99999 years ago", "not in the years"),
    ],
)
def test_what_would_take_a_guess_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_time(text, NOW, UTC)
