from tests.faults.edits import Fault, api, blocks, context, inputs, messages, prompt, recent, settings, sheets, top

LATEST_FIRST = "sessions.c.updated_at.desc(), sessions.c.id.desc()"
NOT_CURRENT = "sessions.c.id.is_distinct_from(SESSION_ID),"
HAS_QUESTIONS = "questions.c.texts.is_not(None),"
EACH_ROW = " for id, title, texts in rows]"
CUT = "func.substr(session_messages.c.content, constant(1), constant(settings().message_characters))"
CUT_OFF = "select(sheet.c.created_at).scalar_subquery()"
PAIR = '[{"role": "user", "content": text}, {"role": "assistant", "content": ACKNOWLEDGEMENT}]'
BLOCK = '"\\n\\n".join([RECENT_HEADER, *entries, RECENT_FOOTER])'
LINE_BREAKS = 'LINE_BREAKS.sub(" ", text)'


def cut_in_python(expression):
    """The expression makes what is listed of a whole `text`."""
    return recent(CUT, "session_messages.c.content"), recent(": texts}", f": [{expression} for text in texts]}}")


OLDEST_FIRST = recent("newest.c.created_at.desc(), newest.c.position.desc()", "newest.c.created_at, newest.c.position")
SKIPPED_AFTER_LIMIT = recent(HAS_QUESTIONS, ""), recent(EACH_ROW, " for id, title, texts in rows if texts]")
RAW_LINE_BREAKS = blocks(LINE_BREAKS, "text")

FAULTS = [
    Fault("RECENT-1", "ordered by `created_at`", recent(LATEST_FIRST, "sessions.c.created_at.desc()")),
    Fault("RECENT-1", "the earliest five", recent(LATEST_FIRST, "sessions.c.updated_at")),
    Fault("RECENT-1", "the right five, earliest first", recent(EACH_ROW, EACH_ROW + "[::-1]")),
    Fault("RECENT-1", "six conversations", settings("conversations: NonNegativeInt = 5", "conversations: int = 6")),
    Fault("RECENT-1", "`limit` is ignored", api("query.since_date, query.limit", "query.since_date")),
    Fault("RECENT-1", "grouped by title", recent("texts in rows]", "texts in {row[1]: row for row in rows}.values()]")),
    Fault("RECENT-2", "the current conversation is listed", recent(NOT_CURRENT, "")),
    Fault(
        "RECENT-2",
        "the current conversation uses a slot",
        recent(NOT_CURRENT, ""),
        recent(
            "sessions.c.title, questions.c.texts)",
            "sessions.c.title, case((sessions.c.id == SESSION_ID, None), else_=questions.c.texts))",
        ),
        recent(EACH_ROW, " for id, title, texts in rows if texts]"),
        top(recent, "from sqlalchemy import case"),
    ),
    Fault("RECENT-3", "everybody's conversations", recent("sessions.c.user_id == USER_ID,", "")),
    Fault("RECENT-3", "the latest sheet of anybody", sheets(".where(fact_sheets.c.user_id == USER_ID)", "")),
    Fault("RECENT-4", "answers are listed too", recent("sessions.c.id, IS_QUESTION)", "sessions.c.id)")),
    Fault(
        "RECENT-4",
        "the oldest five messages",
        recent(".order_by(*NEWEST_FIRST)", ".order_by(session_messages.c.created_at)"),
    ),
    Fault("RECENT-4", "four messages", settings("recent_messages: PositiveInt = 5", "recent_messages: int = 4")),
    Fault(
        "RECENT-4",
        "the user's messages among the newest ten",
        recent(
            "sessions.c.id, IS_QUESTION)",
            "sessions.c.id, IS_QUESTION, session_messages.c.id.in_(select((m := session_messages.alias()).c.id)"
            ".where(m.c.session_id == session_messages.c.session_id).order_by(m.c.created_at.desc()).limit(10)))",
        ),
    ),
    Fault("RECENT-5", "messages oldest first", OLDEST_FIRST),
    Fault("RECENT-6", "no cut", *cut_in_python("text")),
    Fault("RECENT-6", "SQL's substr counted from 0", recent("constant(1), constant(", "constant(0), constant(")),
    Fault("RECENT-6", "cut at 500 bytes", *cut_in_python('text.encode()[:500].decode(errors="ignore")')),
    Fault("RECENT-6", "the end is kept", *cut_in_python("text[-500:]")),
    Fault("RECENT-6", "an ellipsis at exactly 500", *cut_in_python('text[:500] + "..." * (len(text) >= 500)')),
    Fault(
        "RECENT-7",
        "a cut that splits an emoji",
        *cut_in_python('text.encode("utf-16-le")[:1000].decode("utf-16-le", "surrogatepass")'),
    ),
    Fault(
        "RECENT-8",
        "conversations without a user message are listed",
        recent(HAS_QUESTIONS, ""),
        recent(": texts}", ": texts or []}"),
    ),
    Fault("RECENT-9", "skipped after the limit", *SKIPPED_AFTER_LIMIT),
    Fault("RECENT-10", "`>=` at the cut-off", recent("updated_at > func", "updated_at >= func")),
    Fault("RECENT-10", "`created_at` for `updated_at`", recent("sessions.c.updated_at >", "sessions.c.created_at >")),
    Fault(
        "RECENT-10",
        "the cut-off loses its microseconds",
        recent("coalesce(since,", 'coalesce(func.date_trunc("milliseconds", since),'),
    ),
    Fault("RECENT-10", "the offset of `sinceDate` is dropped", inputs(".astimezone(UTC)", ".replace(tzinfo=UTC)")),
    Fault(
        "RECENT-10",
        "the cut-off filters messages too",
        recent("IS_QUESTION)", "IS_QUESTION, session_messages.c.created_at > func.coalesce(since, BEGINNING_OF_TIME))"),
    ),
    Fault(
        "RECENT-10",
        "the call applies the fact sheet",
        api("query.since_date,", "query.since_date or (sheets.get_latest_fact_sheet(g.user_id) or [None])[-1],"),
    ),
    Fault(
        "RECENT-11",
        "the sheet's date is not used",
        context(CUT_OFF, "func.to_timestamp(0)"),
    ),
    Fault("RECENT-11", "the oldest sheet", sheets("fact_sheets.c.created_at.desc()", "fact_sheets.c.created_at")),
    Fault(
        "RECENT-11",
        "an empty sheet counts as none",
        context(
            CUT_OFF, "select(sheet.c.created_at).where(func.jsonb_array_length(sheet.c.facts) > 0).scalar_subquery()"
        ),
    ),
    Fault(
        "RECENT-11",
        "with no sheet, only the last 30 days",
        context(CUT_OFF, f"func.coalesce({CUT_OFF}, func.now() - func.make_interval(0, 0, 0, 30))"),
    ),
    Fault(
        "RECENT-12",
        "a turn leaves `updated_at` alone",
        messages(".values(updated_at=func.greatest(", ".values(updated_at=func.coalesce(sessions.c.updated_at, "),
        messages(
            ".returning(sessions.c.id, sessions.c.updated_at)", ".returning(sessions.c.id, func.clock_timestamp())"
        ),
    ),
    Fault(
        "RECENT-12",
        "reading a history touches its session",
        messages(
            "    newest: Any =",
            "    db.write(update(sessions).where(sessions.c.id == session_id).values(updated_at=func.now()))"
            "\n    newest =",
        ),
    ),
    Fault(
        "RECENT-13",
        "the block as a system message",
        prompt(PAIR, f'[{{"role": "system", "content": text}}] if text.startswith("RECENT") else {PAIR}'),
    ),
    Fault("RECENT-13", "no acknowledgement", prompt(PAIR, f'{PAIR}[: 1 if text.startswith("RECENT") else 2]')),
    Fault("RECENT-13", "no closing line", blocks(", RECENT_FOOTER])", "])")),
    Fault("RECENT-13", "no blank lines", blocks(BLOCK, BLOCK.replace("\\n\\n", "\\n"))),
    Fault(
        "RECENT-13",
        "a template escapes HTML",
        top(blocks, "import html"),
        blocks("{_one_line(text)}", "{html.escape(_one_line(text))}"),
    ),
    Fault("RECENT-14", "an empty block", blocks("if entries:", "if True:")),
    Fault("RECENT-15", "a null title is passed on", recent("display_title(title),", "str(title),")),
    Fault("RECENT-15", "a blank title is passed on", recent("title and title.strip()", "title")),
    Fault("RECENT-16", "line breaks are kept", RAW_LINE_BREAKS),
    Fault("RECENT-16", "only CR and LF count as line breaks", blocks(LINE_BREAKS, 're.sub("[\\r\\n]+", " ", text)')),
    Fault("RECENT-16", "line breaks are kept in titles", blocks("_one_line(each['title'])", "each['title']")),
    Fault("RECENT-4", "repeated messages are listed once", recent(": texts}", ": [*dict.fromkeys(texts)]}")),
    Fault(
        "RECENT-12",
        "`updated_at` moves at most once a minute",
        top(messages, "from sqlalchemy import case"),
        messages(
            "greatest(func.clock_timestamp(),",
            "greatest(case((sessions.c.updated_at < func.now() - func.make_interval(0, 0, 0, 0, 0, 1), func.now())),",
        ),
        messages(
            ".returning(sessions.c.id, sessions.c.updated_at)", ".returning(sessions.c.id, func.clock_timestamp())"
        ),
    ),
]
