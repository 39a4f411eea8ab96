from tests.faults.edits import Fault, chat, extraction, messages, recent, sheets, top

STORED_CUT_OFF = "facts=facts, created_at=cut_off)"
EXTRACT = "facts = _extract(facts, messages)"
NOT_A_SHEET = 'raise BadGateway("The model\'s answer was not a fact sheet.") from None'

FAULTS = [
    Fault("FACT-1", "new facts are added to the old", extraction(EXTRACT, "facts = facts + _extract(facts, messages)")),
    Fault(
        "FACT-1",
        "the cut-off is rounded down to the day",
        sheets(STORED_CUT_OFF, 'facts=facts, created_at=func.date_trunc("day", cut_off))'),
    ),
    Fault(
        "FACT-1",
        "with nothing new, the facts are lost",
        extraction("(user_id, facts, cut_off", "(user_id, facts if read else [], cut_off"),
    ),
    Fault(
        "FACT-2",
        "a conversation once covered stays out",
        recent(
            "            IS_LIVE,\n",
            "IS_LIVE, ~select(session_messages).where(session_messages.c.session_id == sessions.c.id, "
            "session_messages.c.created_at <= since).exists(),\n",
        ),
    ),
    Fault("FACT-3", "the previous facts are not shown", extraction('{"facts": facts, "messages"', '{"messages"')),
    Fault("FACT-3", "messages are shown cut", extraction('"text": message.content', '"text": message.content[:500]')),
    Fault("FACT-3", "only the newest 25 messages", extraction("in backlog:", "in backlog[-25:]:")),
    Fault(
        "FACT-3",
        "the message that overflows a batch is lost",
        extraction("batch, total = [], 0", "batch, total = [], 0; continue"),
    ),
    Fault(
        "FACT-3",
        "only conversations begun since the sheet",
        sheets("message.created_at > since,", "sessions.c.created_at > since,"),
    ),
    Fault("FACT-3", "expired sessions are shown", sheets(".where(IS_QUESTION, IS_LIVE)", ".where(IS_QUESTION)")),
    Fault("FACT-3", "everybody's messages are shown", sheets("sessions.c.user_id == user_id, message", "message")),
    Fault("FACT-4", "the sheet is dated when it is finished", sheets(STORED_CUT_OFF, "facts=facts)"), by_chance=True),
    Fault(
        "FACT-4",
        "an exchange is dated when its turn began",
        top(messages, "from flask import g"),
        top(chat, "from flask import g"),
        chat("    if earlier:\n", "    g.began = context.now\n    if earlier:\n"),
        messages("func.clock_timestamp()", 'bindparam("began")'),
        messages("key=key,", "key=key, began=g.began,"),
        by_chance=True,
    ),
    Fault(
        "FACT-5",
        "a failed extraction moves the cut-off",
        extraction(
            "        read: list[UUID] = []\n",
            "        read = []; previous_sheet = previous\n"
            "        previous = sheets.store_fact_sheet(user_id, facts, sheets.pick_cut_off(user_id), previous, [])\n"
            "        cut_off = sheets.pick_cut_off(user_id)\n",
        ),
        extraction("list_backlog(user_id, previous,", "list_backlog(user_id, previous_sheet,"),
    ),
    Fault("FACT-5", "an unreadable answer counts as no facts", extraction(NOT_A_SHEET, "return []")),
    Fault(
        "FACT-5",
        "an answer without `facts` counts as none",
        extraction("Field(max_length=500)", "Field([], max_length=500)"),
    ),
    Fault(
        "FACT-5", "an empty list is refused", extraction("Field(max_length=500)", "Field(min_length=1, max_length=500)")
    ),
    Fault(
        "FACT-3",
        "a message larger than a batch is skipped",
        extraction("        if batch and", "        if size > BATCH_BYTES: continue\n        if batch and"),
    ),
    Fault(
        "FACT-3",
        "with nothing new, the answer has no facts",
        extraction("return sheet\n", "return sheet if read else sheet._replace(facts=[])\n"),
    ),
    Fault(
        "FACT-5",
        "a failure after the first batch is ignored",
        extraction(
            EXTRACT,
            f"try: {EXTRACT}\n                except BadGateway:\n"
            "                    if read: break\n                    raise",
        ),
    ),
]
