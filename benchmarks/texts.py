"""Real text: MT-bench's questions and answers if they lie beside the checkout, else this project's docs."""

import json
import random
from itertools import cycle, islice
from pathlib import Path

from recallspec import Draft

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT.parent / "shared" / "samples"


def _lines(name: str) -> list[dict[str, list]]:  # type: ignore[type-arg]
    return [json.loads(line) for line in (SAMPLES / name).read_text(encoding="utf-8").splitlines()]


if SAMPLES.is_dir():
    SOURCE = "MT-bench"
    QUESTIONS = [turn for line in _lines("mt-bench-questions.jsonl") for turn in line["turns"]]
    ANSWERS = [turn for line in _lines("mt-bench-answers.jsonl") for turn in line["choices"][0]["turns"]]
else:
    SOURCE = "the project's docs"
    _pages = [page.read_text(encoding="utf-8") for page in sorted(ROOT.glob("docs/*.md"))]
    _paragraphs = sorted((text for page in _pages for text in page.split("\n\n") if 50 < len(text) < 2000), key=len)
    QUESTIONS, ANSWERS = _paragraphs[: len(_paragraphs) // 2], _paragraphs[len(_paragraphs) // 2 :]


def dialogue(length: int, seed: int = 0) -> list[Draft]:
    """Messages that alternate, question first. One seed gives one ending, so that sizes can be compared."""
    chance = random.Random(seed)
    pools = islice(cycle([("assistant", ANSWERS), ("user", QUESTIONS)]), length)
    return [Draft(role, chance.choice(pool)) for role, pool in pools][::-1]
