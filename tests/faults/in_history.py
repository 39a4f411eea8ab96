from tests.faults.edits import Fault, api, budget, chat, context, ddl, inputs, messages, model, prompt, settings

ORDER = ".order_by(*NEWEST_FIRST)"
UNITS = 'len(text.encode("utf-16-le")) // 2'
SPEND = "token_budget -= token_count"
HISTORY = "history_for_prompt(context, settings().token_budget)"
LEADING_ANSWERS_DROPPED = 'list(dropwhile(lambda message: message["role"] == "assistant", spoken))'
TURN = '[*history, {"role": "user", "content": question}]'
JOINED = '"\\n\\n".join(message["content"] for message in run)'
DESCRIPTIONS_INDEX = ddl("created_at, position);", "created_at);")

CODE_POINTS = budget(UNITS, "len(text)")
TIES_BY_ROLE = messages(ORDER, ".order_by(message.created_at.desc(), message.role, message.id)")
LEADING_ANSWERS_KEPT = prompt(LEADING_ANSWERS_DROPPED, "list(spoken)")
ZERO_IS_DEFAULT = messages("settings().max_messages if max_messages is None else max_messages", "max_messages or 8")

FAULTS = [
    Fault("HIST-1", "the reversal forgotten", budget("kept[::-1]", "kept")),
    Fault("HIST-1", "ordered by insertion, not by time", messages(ORDER, ".order_by(message.position.desc())")),
    Fault(
        "HIST-1",
        "times compared as milliseconds",
        messages(ORDER, '.order_by(func.date_trunc("milliseconds", message.created_at).desc(), NEWEST_FIRST[1])'),
    ),
    Fault("HIST-1", "text is stripped", budget('"content": content}', '"content": content.strip()}')),
    Fault(
        "HIST-2",
        "the oldest N instead of the newest",
        messages(ORDER, ".order_by(message.created_at, message.position)"),
        budget("in newest_first:", "in list(newest_first)[::-1]:"),
    ),
    Fault("HIST-2", "one message too many", messages("row_limit(count)", "row_limit(count and count + 1)")),
    Fault("HIST-2", "8 exchanges, not 8 messages", settings("NonNegativeInt = 8", "NonNegativeInt = 16")),
    Fault("HIST-2", "`maxMessages` is ignored", api("query.max_messages", "query.max_messages and None")),
    Fault("HIST-2", "no limit in the prompt", context("settings().max_messages", "1000")),
    Fault("HIST-3", "`<` for `<=` at the budget", budget("token_budget < 0", "token_budget <= 0")),
    Fault(
        "HIST-3", "a long message is skipped, leaving a gap", budget("break", "token_budget += token_count; continue")
    ),
    Fault("HIST-3", "the newest message is always kept", budget("token_budget < 0", "token_budget < 0 and kept")),
    Fault(
        "HIST-3",
        "each message is held to the budget alone",
        budget(SPEND, "pass"),
        budget("budget < 0", "budget < token_count"),
    ),
    Fault(
        "HIST-3",
        "the newest are trimmed, not the oldest",
        budget("in newest_first:", "in list(newest_first)[::-1]:"),
        budget("kept[::-1]", "kept"),
    ),
    Fault("HIST-3", "no budget in the prompt", chat(HISTORY, "history_for_prompt(context, 10**9)")),
    Fault(
        "HIST-3",
        "`tokenBudget` cannot be raised",
        messages("(newest, token_budget)", "(newest, min(token_budget, 4000))"),
    ),
    Fault("HIST-4", "tokens are counted again on reading", budget(SPEND, "token_budget -= count_tokens(content)")),
    Fault("HIST-4", "a stored 0 is taken as missing", budget(SPEND, f"{SPEND} or count_tokens(content)")),
    Fault("HIST-5", "floor for ceil", budget("(utf16_units + 3) // 4", "utf16_units // 4")),
    Fault("HIST-5", "floor plus one for ceil", budget("(utf16_units + 3) // 4", "utf16_units // 4 + 1")),
    Fault("HIST-5", "bytes for length", budget(UNITS, "len(text.encode())")),
    Fault("HIST-5", "no count for replies", messages("count_tokens(exchange.reply)", "0")),
    Fault(
        "HIST-5",
        "the question's count for both",
        messages("count_tokens(exchange.reply)", "count_tokens(exchange.question)"),
    ),
    Fault("HIST-6", "code points for UTF-16 units", CODE_POINTS),
    Fault(
        "HIST-7",
        "the description's query as written",
        messages(ORDER, ".order_by(message.created_at.desc())"),
        messages("row_limit(count)", "count"),
        DESCRIPTIONS_INDEX,
        by_chance=True,
    ),
    Fault(
        "HIST-7",
        "no tie-break, on a plan that walks the index",
        messages(ORDER, ".order_by(message.created_at.desc())"),
        DESCRIPTIONS_INDEX,
        by_chance=True,
    ),
    Fault(
        "HIST-7",
        "the description's query with `id DESC`",
        messages(ORDER, ".order_by(message.created_at.desc(), message.id.desc())"),
        by_chance=True,
    ),
    Fault("HIST-7", "the answer is inserted first", messages("_halves.c.role.desc()", "_halves.c.role")),
    Fault(
        "HIST-7", "a long reply is stored cut", messages("assistant=exchange.reply", "assistant=exchange.reply[:4000]")
    ),
    Fault("HIST-8", "ties are broken by role, then at random", TIES_BY_ROLE, by_chance=True),
    Fault("HIST-9", "the new message twice", prompt(TURN, '[*history, *[{"role": "user", "content": question}] * 2]')),
    Fault("HIST-9", "the history is not sent", prompt(TURN, TURN.replace("*history, ", ""))),
    Fault("HIST-9", "the new message takes a slot", context("settings().max_messages", "settings().max_messages - 1")),
    Fault(
        "HIST-9",
        "the new message counts against the budget",
        chat(HISTORY, "history_for_prompt(context, settings().token_budget - len(question) // 4)"),
    ),
    Fault("HIST-9", "a long new message is cut", prompt('"content": question}', '"content": question[:16_000]}')),
    Fault(
        "HIST-9",
        "an earlier message with the new one's text is dropped",
        prompt("[*history,", '[*(each for each in history if each["content"] != question),'),
    ),
    Fault("HIST-9", "of neighbours with one role, only the last is sent", prompt(JOINED, '[*run][-1]["content"]')),
    Fault("HIST-10", "leading answers are kept", LEADING_ANSWERS_KEPT),
    Fault(
        "HIST-10",
        "only one leading answer is dropped",
        prompt(LEADING_ANSWERS_DROPPED, '[m for n, m in enumerate(spoken) if n or m["role"] == "user"]'),
    ),
    Fault(
        "HIST-11",
        "history is kept by user, not by session",
        messages(
            ".where(message.session_id == SESSION_ID)\n        .order_by(*NEWEST_FIRST)",
            ".where(message.session_id.in_(select(sessions.c.id).where(sessions.c.user_id == "
            "select((own := sessions.alias()).c.user_id).where(own.c.id == SESSION_ID).scalar_subquery())))" + ORDER,
        ),
    ),
    Fault("HIST-12", "a limit of 0 means the default", ZERO_IS_DEFAULT),
    Fault("HIST-12", "a negative budget is accepted", inputs("ge=0, le=1_000_000_000", "le=1_000_000_000")),
    Fault("HIST-7", "the reply is stripped", model("storable(text)", "storable(text.strip())")),
    Fault(
        "HIST-7",
        "all but the newest 20 rows are pruned",
        messages(
            "    return stored > 0",
            "    keep = newest_messages(20).with_only_columns(message.id)\n"
            "    old = delete(session_messages).where(message.session_id == SESSION_ID, message.id.not_in(keep))\n"
            "    db.write(old, for_session=session_id)\n    return stored > 0",
        ),
    ),
    Fault(
        "HIST-9", "the new message is stripped", inputs('blank")\n    return text', 'blank")\n    return text.strip()')
    ),
]
