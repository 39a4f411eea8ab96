"""Whether a turn's reads stay flat as the data grows, and how many rows their plans read."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.database import Chatter, analyze, conversation, rows_read, seed_chatter, seed_crowd, usual_others
from benchmarks.timing import medians, print_table, times
from recallspec import Conversation, Draft
from reference_app.queries.context import load_context
from reference_app.queries.messages import get_session_history
from reference_app.queries.recent import get_recent_conversations_with_user_messages

SMALL = "10 conversations of 20 messages"
READS: dict[str, Callable[[Chatter], object]] = {
    "history": lambda each: get_session_history(each.session_id),
    "recent": lambda each: get_recent_conversations_with_user_messages(each.user_id, each.session_id),
    "context": lambda each: load_context(each.user_id, each.session_id),
}


def run(url: str) -> None:
    seed_crowd(url, users=20_000, conversations=10, messages=6)
    cases = {SMALL: seed_chatter(url), **seed_large_cases(url, 100_000)}
    silent = [Conversation.of(None)] * 1000
    cases["1,000 newer conversations with no user message"] = seed_chatter(url, others=[*usual_others(), *silent])
    analyze(url)
    header = ["case", *(f"{read}: {unit}" for read in READS for unit in ("time", "rows"))]
    print_table("Growth, with 2 million rows in all", header, _rows(cases))


def seed_large_cases(url: str, size: int) -> dict[str, Chatter]:
    """Each gives results of the small case's size."""
    usual, long = usual_others(), conversation(size)
    moment = long.updated_at
    tied = long._replace(messages=[message._replace(created_at=moment) for message in long.messages])
    questions = [Draft(*message[:2]) for message in usual[0].messages]
    monologue = Conversation.of("Monologue", questions + [Draft("assistant", "And another thing")] * size, moment)
    many = [*usual, *(conversation(2, age) for age in range(10, size))]
    twins = [each._replace(updated_at=moment) for each in [conversation(10, age=1)] * (size // 5)]
    return {
        f"{size:,} conversations": seed_chatter(url, others=many),
        f"{size:,} messages, here and in a recent one": seed_chatter(url, long, [long, *usual]),
        "the same, all at one time": seed_chatter(url, tied, [tied, *usual]),
        f"{len(twins):,} conversations at one time": seed_chatter(url, others=twins),
        f"a recent one that ends in {size:,} answers": seed_chatter(url, others=[monologue, *usual[1:]]),
    }


def _rows(cases: dict[str, Chatter]) -> Iterator[list[object]]:
    rows: dict[str, list[object]] = {name: [] for name in cases}
    for read in READS.values():
        ms = medians({name: partial(read, chatter) for name, chatter in cases.items()}, rounds=15)
        for name, chatter in cases.items():
            time = f"{ms[name]:.3f} ms" if name == SMALL else times(ms[name] / ms[SMALL])
            rows[name] += [time, rows_read(partial(read, chatter))]
    return ([name, *cells] for name, cells in rows.items())
