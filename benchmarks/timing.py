"""Timing side by side, and tables of the results."""

import asyncio
import inspect
import statistics
import time
from collections.abc import Callable, Iterable, Mapping

# One loop for the whole run, since an asynchronous peer's connections belong to it.
LOOP = asyncio.Runner()


def medians(
    contenders: Mapping[str, Callable[[], object]], rounds: int = 30, seconds_each: float = 0.03
) -> dict[str, float]:
    """Milliseconds a call. The contenders take turns, so that a noisy moment hits them all; one round warms up."""

    async def race() -> dict[str, list[float]]:
        samples: dict[str, list[float]] = {name: [] for name in contenders}
        for round in range(rounds + 1):
            for name, action in contenders.items():
                ended = time.perf_counter()
                deadline = ended + seconds_each
                while ended < deadline:
                    started = time.perf_counter()
                    if inspect.iscoroutine(result := action()):
                        await result
                    ended = time.perf_counter()
                    samples[name] += [ended - started] * (round > 0)
        return samples

    return {name: 1000 * statistics.median(seconds) for name, seconds in LOOP.run(race()).items()}


def print_table(title: str, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 10 else f"{ratio:,.0f}x"


def _cell(value: object) -> str:
    if isinstance(value, float) and value < 100:
        return f"{value:.3f}" if value < 1 else f"{value:.2f}" if value < 10 else f"{value:.1f}"
    return f"{value:,.0f}" if isinstance(value, int | float) else str(value)
