"""Explains the next turn's prompt. What is in it comes from the turn's own code; only the reasons are added."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from reference_app.api import rfc_3339, sheet_as_json
from reference_app.blocks import INJECTION_ORDER
from reference_app.history import count_tokens, trim_to_budget
from reference_app.page.queries import list_timeline
from reference_app.prompt import build_prompt, history_for_prompt
from reference_app.queries.context import load_context
from reference_app.queries.recent import display_title
from reference_app.queries.sheets import get_latest_fact_sheet
from reference_app.records import Context, FactSheet
from reference_app.settings import settings

PLACEHOLDER = "(your next message)"
EXCERPT_CHARACTERS = 120


def inspect_next_turn(user_id: UUID, session_id: UUID | None) -> dict[str, Any]:
    """`session_id` is None for a conversation that has not started."""
    context, _ = load_context(user_id, session_id)
    sheet = get_latest_fact_sheet(user_id)
    history = history_for_prompt(context, settings().token_budget)
    return {
        "blocks": [
            {
                "source": block.__name__,
                "texts": (texts := list(block(context))),
                "tokens": sum(map(count_tokens, texts)),
            }
            for block in INJECTION_ORDER
        ],
        "history": list(_history(context, len(history)))[::-1],
        "maxMessages": settings().max_messages,
        "tokenBudget": settings().token_budget,
        "timeline": list(_timeline(user_id, session_id, context, sheet)),
        "factSheet": sheet and sheet_as_json(sheet),
        "prompt": build_prompt(context, history, PLACEHOLDER),
    }


def _history(context: Context, kept_count: int) -> Iterator[dict[str, Any]]:
    within_budget = len(trim_to_budget(context.newest, settings().token_budget))
    for age, (role, content, tokens) in enumerate(context.newest):
        reason: str | None
        if age >= within_budget:
            reason = "over the budget"
        elif not content.strip():
            reason = "blank"
        else:
            reason = None if kept_count > 0 else "its question is not in the history"
            kept_count -= 1
        yield {"role": role, "excerpt": content[:EXCERPT_CHARACTERS], "tokens": tokens, "leftOutBecause": reason}


def _timeline(
    user_id: UUID, session_id: UUID | None, context: Context, sheet: FactSheet | None
) -> Iterator[dict[str, Any]]:
    included = [UUID(conversation["id"]) for conversation in context.recent]
    for row in list_timeline(user_id, also=[*included, *filter(None, [session_id])]):
        covered = sheet is not None and row.updated_at <= sheet.created_at
        reasons = {
            "updated after the fact sheet" if sheet else "recent, and there is no fact sheet": row.id in included,
            "this conversation": row.id == session_id,
            "expired": not row.is_live,
            "covered by the fact sheet": covered,
            "no user message": not row.has_question,
            f"not among the latest {settings().recent_conversations}": True,
        }
        yield {
            "title": display_title(row.title),
            "updatedAt": rfc_3339(row.updated_at),
            "included": row.id in included,
            "beforeCutOff": covered,
            "reason": next(reason for reason, applies in reasons.items() if applies),
        }
