from tests.faults.edits import Fault, blocks, context, prompt, top

INJECTED = "return injected + messages"
EACH_BLOCK = "for block in INJECTION_ORDER:"
UPCOMING = "events.c.user_id == USER_ID, events.c.starts_at > func.now()"
ATTACHED = "documents.c.session_id == SESSION_ID"
FACTS = "select(sheet.c.facts).scalar_subquery()"

PAST_EVENTS_TOO = context("> func.now())", "> func.now() - func.make_interval(0, 0, 0, 1))")
FACTS_AND_MEMORY_TOGETHER = blocks(
    "    facts,\n    memory,\n", '    lambda c: filter(None, ["\\n".join([*facts(c), *memory(c)])]),\n'
)

FAULTS = [
    Fault(
        "CTX-1",
        "facts before recent conversations",
        blocks("    recent_conversations,\n    facts,", "    facts,\n    recent_conversations,"),
    ),
    Fault("CTX-1", "each block is prepended", prompt(EACH_BLOCK, "for block in INJECTION_ORDER[::-1]:")),
    Fault("CTX-1", "memory before facts", blocks("    facts,\n    memory,", "    memory,\n    facts,")),
    Fault("CTX-1", "blocks after the history", prompt(INJECTED, "return messages[:-1] + injected + messages[-1:]")),
    Fault("CTX-2", "facts and memory share a message", FACTS_AND_MEMORY_TOGETHER),
    Fault("CTX-3", "memory is left out", blocks("    memory,\n", "")),
    Fault(
        "CTX-3",
        "the timezone only comes with events",
        blocks("if context.timezone and", "if context.events and context.timezone and"),
    ),
    Fault("CTX-3", "everybody's events", context(UPCOMING, "events.c.starts_at > func.now()")),
    Fault(
        "CTX-3", "the farthest events", context("order_by(events.c.starts_at,", "order_by(events.c.starts_at.desc(),")
    ),
    Fault(
        "CTX-3",
        "the documents of all the user's sessions",
        top(context, "from reference_app.tables import sessions"),
        context(ATTACHED, "documents.c.session_id.in_(select(sessions.c.id).where(sessions.c.user_id == USER_ID))"),
    ),
    Fault(
        "CTX-3", "documents are kept by title", blocks("in context.documents:", "in dict(context.documents).items():")
    ),
    Fault("CTX-3", "only the first 20 facts", blocks("in context.facts]", "in context.facts[:20]]")),
    Fault(
        "CTX-3",
        "an empty sheet falls back on an older one",
        context(
            FACTS,
            "LATEST_SHEET.with_only_columns(f := LATEST_SHEET.selected_columns.facts)"
            ".where(func.jsonb_array_length(f) > 0).scalar_subquery()",
        ),
    ),
    Fault("CTX-4", "events that have begun are listed", PAST_EVENTS_TOO),
    Fault("CTX-4", "all future events", context("row_limit(settings().upcoming_events)", "None")),
    Fault("CTX-4", "a heading with no facts", blocks("if context.facts:", "if True:")),
    Fault("CTX-4", "a blank memory is injected", blocks("context.memory and context.memory.strip()", "context.memory")),
    Fault(
        "CTX-5",
        "a greeting opens the prompt",
        prompt(INJECTED, 'return [{"role": "assistant", "content": "Hi!"}][: len(injected)] + injected + messages'),
    ),
    Fault(
        "CTX-5",
        "a blank message for no documents",
        blocks("in context.documents:\n", 'in context.documents or (yield "") or []:\n'),
    ),
]
