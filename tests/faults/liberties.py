"""What the contract lets an implementation do otherwise. No MUST may object."""

from tests.faults import in_context, in_history, in_lifecycle, in_recent, in_robustness, in_schema
from tests.faults.edits import (
    Liberty,
    access,
    api,
    blocks,
    chat,
    ddl,
    errors,
    extraction,
    inputs,
    model,
    prompt,
    recent,
    top,
)
from tests.faults.in_recent import cut_in_python
from tests.faults.in_robustness import ONE_WORKER

UTF16_CUT = 'text.encode("utf-16-le")[:1000].decode("utf-16-le", "{}")'
CREATE = "client().chat.completions.create(\n            model=settings().openai_model, messages=messages,"
ANSWER = "answer = completion.choices[0].message\n        text, refused = answer.content, answer.refusal"
LOCKS = top(api, "from collections import defaultdict\nfrom threading import Lock\nLOCKS = defaultdict(Lock)")
TURN = "    exchange = take_turn("

SINGLE = [
    Liberty("token counts of code points", in_history.CODE_POINTS, forgoes=["HIST-6"]),
    Liberty("imported ties in any order", in_history.TIES_BY_ROLE, forgoes=["HIST-8"]),
    Liberty("leading answers kept", in_history.LEADING_ANSWERS_KEPT, forgoes=["HIST-10", "CTX-5"]),
    Liberty(
        "leading answers after a filler",
        prompt(
            in_history.LEADING_ANSWERS_DROPPED,
            '[{"role": "user", "content": "(Earlier messages omitted)"}, *kept] '
            'if (kept := [*spoken]) and kept[0]["role"] == "assistant" else kept',
        ),
        forgoes=["HIST-10"],
        rival=True,
    ),
    Liberty("neighbours of one role joined by punctuation", prompt('"\\n\\n".join(', '"\\n---\\n".join(')),
    Liberty(
        "neighbours of one role left apart",
        prompt('key=lambda message: message["role"])', "key=id)"),
        prompt('{"role": role, "content": "\\n\\n".join(message["content"] for message in run)}', "next(run)"),
        rival=True,
    ),
    Liberty("a limit of 0 means the default", in_history.ZERO_IS_DEFAULT, forgoes=["HIST-12"]),
    Liberty("recent messages oldest first", in_recent.OLDEST_FIRST, forgoes=["RECENT-5"]),
    Liberty("`...` after a cut", *cut_in_python('text[:500] + "..." * (len(text) > 500)'), rival=True),
    Liberty(
        "a cut in UTF-16 units that drops a split pair, then `…`",
        *cut_in_python(UTF16_CUT.format("ignore") + ' + "…" * (len(text.encode("utf-16-le")) > 1000)'),
    ),
    Liberty(
        "a cut in UTF-16 units that replaces a split pair", *cut_in_python(UTF16_CUT.format("replace")), rival=True
    ),
    Liberty(
        "a cut in UTF-16 units that keeps a split pair",
        *cut_in_python(f"text[: len({UTF16_CUT.format('replace')})]"),
        rival=True,
    ),
    Liberty("a skipped conversation uses a slot", *in_recent.SKIPPED_AFTER_LIMIT, forgoes=["RECENT-9"]),
    Liberty("another word for no title", recent('"Untitled"', '"New chat"'), forgoes=["RECENT-15"]),
    Liberty("raw line breaks", in_recent.RAW_LINE_BREAKS, forgoes=["RECENT-16"]),
    Liberty("blocks that share a message", in_context.FACTS_AND_MEMORY_TOGETHER, forgoes=["CTX-2"]),
    Liberty("events that have begun", in_context.PAST_EVENTS_TOO, forgoes=["CTX-4"]),
    Liberty(
        "other wording, with the timezone named in the events",
        blocks('f"UPCOMING EVENTS (', 'f"# Calendar, in {context.timezone} ('),
        blocks('f"DOCUMENT: {_one_line(title)}\\n{content}"', 'f"<file name={title!r}>{content}</file>"'),
        prompt(": ACKNOWLEDGEMENT}", ': "Noted the RECENT CONVERSATIONS." if "RECENT" in text else "👍"}'),
    ),
    Liberty(
        "a system prompt",
        chat(
            "model.complete(build_prompt(context, history, question))",
            'model.complete([{"role": "system", "content": "Be kind."}, *build_prompt(context, history, question)])',
        ),
    ),
    Liberty(
        "a further call that titles the session",
        top(chat, "from reference_app import db, tables"),
        chat(
            "    return exchange\n",
            '    title = model.complete([{"role": "user", "content": f"Give this a title: {question!r}"}])\n'
            "    db.write(tables.sessions.update().filter_by(id=session_id, title=None).values(title=title))\n"
            "    return exchange\n",
        ),
    ),
    Liberty(
        "text in parts",
        model(
            "messages=messages,",
            'messages=[{**m, "content": [{"type": "text", "text": t} '
            'for t in (m["content"][:3], m["content"][3:])]} for m in messages],',
        ),
        rival=True,
    ),
    Liberty(
        "the Responses API",
        model(CREATE, "client().responses.create(model=settings().openai_model, input=messages,"),
        model(ANSWER, "text, refused = completion.output_text, None"),
    ),
    Liberty(
        "extraction is shown plain text",
        extraction(
            'json.dumps({"facts": facts, "messages": said}, ensure_ascii=False)',
            '"\\n".join([*(f["fact"] for f in facts), *(m["text"] for m in said)])',
        ),
        rival=True,
    ),
    Liberty("extraction is shown ASCII JSON", extraction("ensure_ascii=False", "indent=2")),
    Liberty("a code fence is refused", extraction('CODE_FENCE.sub("", answer.strip())', "answer")),
    Liberty(
        "no new sheet when nothing is new",
        extraction(
            "        if sheet := ",
            "        if previous and not read:\n            return previous\n        if sheet := ",
        ),
    ),
    Liberty(
        "a user's turns and extractions wait for each other",
        ONE_WORKER,
        LOCKS,
        api(TURN, f"    with LOCKS[g.user_id]:\n    {TURN}"),
        api(
            "    return sheet_as_json(regenerate", "    with LOCKS[g.user_id]:\n        return sheet_as_json(regenerate"
        ),
        rival=True,
    ),
    Liberty(
        "409 for a turn while another runs",
        ONE_WORKER,
        LOCKS,
        api(
            TURN, f'    if LOCKS[session_id].locked():\n        return "", 409\n    with LOCKS[session_id]:\n    {TURN}'
        ),
    ),
    Liberty(
        "deleting a session also empties the fact sheets",
        top(api, "from reference_app.tables import fact_sheets"),
        api(
            "    accounts.delete_session(session_id)\n",
            "    accounts.delete_session(session_id)\n"
            "    db.write(fact_sheets.update().filter_by(user_id=g.user_id).values(facts=[]))\n",
        ),
    ),
    Liberty("expired messages are kept", in_lifecycle.NOT_PURGED, forgoes=["LIFE-3"]),
    Liberty(
        "403 for another user's session",
        top(access, "from reference_app import db, tables\nfrom flask import abort"),
        access(
            '            raise NotFound("There',
            '            if db.read(tables.sessions.select().filter_by(id=_as_uuid(arguments["session_id"]))):\n'
            '                abort(403)\n            raise NotFound("There',
        ),
    ),
    Liberty(
        "400 for bad input, 503 for the model, and plain errors",
        errors("problem(422,", "problem(400,"),
        errors(
            "response.status_code, response.mimetype = status,",
            'response.data = "No"\n    response.status_code, response.mimetype = 503 if status == 502 else status,',
        ),
    ),
    Liberty(
        "unstorable text from the user is replaced",
        inputs('raise ValueError("must not contain NUL or a lone surrogate")', 'return UNSTORABLE.sub("?", text)'),
    ),
    Liberty(
        "unstorable text from the model is refused",
        model(
            "    return storable(text)", "    if UNSTORABLE.search(text):\n        raise BadGateway\n    return text"
        ),
    ),
    Liberty(
        "the cut-off is the time of the last message read",
        extraction(
            "        if sheet := ",
            "        cut_off = messages[-1].created_at if read else cut_off\n        if sheet := ",
        ),
        rival=True,
    ),
    Liberty("no idempotency keys", in_robustness.KEYS_IGNORED, forgoes=["SAFE-7"]),
    Liberty(
        "no more than the sizes that must be accepted",
        inputs("2 * 1024 * 1024", "256 * 1024"),
        inputs("ge=0, le=1000)", "ge=0, le=50)"),
        inputs("le=1_000_000_000", "le=2_000_000"),
        inputs("ge=0, le=100)", "ge=0, le=10)"),
        inputs("max_length=255", "max_length=64"),
    ),
    Liberty("no lock around migrations", in_schema.NO_MIGRATION_LOCK, forgoes=["SCHEMA-7"]),
    Liberty(
        "further tables, columns and indexes",
        ddl("title text,\n", "title text, pinned boolean NOT NULL DEFAULT false,\n"),
        ddl(
            "        CREATE TABLE events",
            "CREATE TABLE usage (id serial PRIMARY KEY); CREATE INDEX ON sessions (title); CREATE TABLE events",
        ),
    ),
]
TOGETHER = [liberty for liberty in SINGLE if not liberty.rival]
ALL_AT_ONCE = Liberty(
    "all that go together, at once",
    *(edit for liberty in TOGETHER for edit in liberty.edits),
    forgoes=[id for liberty in TOGETHER for id in liberty.forgoes],
)
LIBERTIES = [*SINGLE, ALL_AT_ONCE]
