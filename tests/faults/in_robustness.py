from tests.faults.edits import (
    Fault,
    access,
    accounts,
    api,
    chat,
    ddl,
    extraction,
    gunicorn,
    inputs,
    messages,
    model,
    top,
)

ASK = "    reply = model.complete(build_prompt(context, history, question))\n"
STORE = "stored = store_exchange(user_id, session_id, exchange, key)"
WRITES = top(
    chat,
    "from reference_app import db, tables\nfrom reference_app.history import count_tokens\nfrom sqlalchemy import func",
)

ONE_WORKER = gunicorn('int(os.environ.get("WEB_CONCURRENCY", 2))', "1")
KEYS_IGNORED = api("inputs.idempotency_key()", "None")


def no_owner_check_on(endpoint):
    return access(
        "        if access.session_id is None:\n",
        f'        if request.endpoint == "api.{endpoint}":\n'
        '            access = access._replace(session_id=_as_uuid(arguments["session_id"]))\n'
        "        if access.session_id is None:\n",
    )


def insert_row(role, text):
    values = f'session_id=session_id, role="{role}", content={text}, token_count=count_tokens({text})'
    return f"db.write(tables.session_messages.insert().values({values}))"


TOUCH = "db.write(tables.sessions.update().where(tables.sessions.c.id == session_id).values(updated_at=func.now()))"

FAULTS = [
    Fault("SAFE-1", "no owner check on reading a history", no_owner_check_on("read_history")),
    Fault("SAFE-1", "no owner check on clearing", no_owner_check_on("clear_history")),
    Fault("SAFE-1", "no owner check on deleting", no_owner_check_on("delete_session")),
    Fault("SAFE-1", "no owner check on a turn", no_owner_check_on("send_message")),
    Fault(
        "SAFE-1",
        "any token will do",
        accounts('users.c.token_sha256 == bindparam("token_sha256")', "users.c.id.is_not(None)"),
    ),
    Fault(
        "SAFE-2",
        "the user message is stored before the model answers",
        WRITES,
        chat(ASK, f"    {insert_row('user', 'question')}\n{ASK}"),
        chat(STORE, f"stored = {insert_row('assistant', 'reply')}; {TOUCH}"),
    ),
    Fault(
        "SAFE-2",
        "an error is stored as the reply",
        model('raise BadGateway("The connection to the model failed.") from None', 'return "Sorry, try again."'),
    ),
    Fault("SAFE-2", "a failed turn touches its session", WRITES, chat(ASK, f"    {TOUCH}\n{ASK}")),
    Fault(
        "SAFE-3",
        "the two halves of an exchange are stored separately",
        WRITES,
        chat(STORE, f"{insert_row('user', 'question')}; stored = {insert_row('assistant', 'reply')}; {TOUCH}"),
        by_chance=True,
    ),
    Fault(
        "SAFE-3",
        "times count to the second, and the role breaks ties",
        messages(
            ".order_by(*NEWEST_FIRST)",
            '.order_by(func.date_trunc("second", message.created_at).desc(), message.role, NEWEST_FIRST[1])',
        ),
        by_chance=True,
    ),
    Fault(
        "SAFE-4",
        "exchanges are written behind the answer",
        top(chat, "from threading import Timer"),
        chat(STORE, "stored = Timer(2, store_exchange, [user_id, session_id, exchange, key]).start() or True"),
        by_chance=True,
    ),
    Fault("SAFE-5", "a reply of white space is stored", model("or not text.strip():", "or not text:")),
    Fault("SAFE-5", "a blank message is accepted", inputs("Storable, NotBlank]", "Storable]")),
    Fault("SAFE-6", "NUL from the user reaches Postgres", inputs("Storable, NotBlank]", "NotBlank]")),
    Fault("SAFE-6", "NUL in a title reaches Postgres", inputs("TITLE_CHARACTERS), Storable]", "TITLE_CHARACTERS)]")),
    Fault("SAFE-6", "NUL from the model reaches Postgres", model("return storable(text)", "return text")),
    Fault("SAFE-6", "NUL in a fact reaches Postgres", extraction(", AfterValidator(model.storable)", "")),
    Fault("SAFE-7", "keys are ignored", KEYS_IGNORED),
    Fault(
        "SAFE-7",
        "keys are shared by all sessions",
        messages("message.session_id == SESSION_ID, message.idempotency_key", "message.idempotency_key"),
        messages(".order_by(message.role.desc())", ".order_by(message.position)"),
    ),
    Fault("SAFE-7", "other text under a used key is dropped", chat("earlier.question != question", "False")),
    Fault("SAFE-7", "keys are looked up, but not unique", ddl("CREATE UNIQUE INDEX", "CREATE INDEX"), by_chance=True),
    Fault("SAFE-8", "malformed JSON is a 500", inputs("except (ValueError, RecursionError)", "except RecursionError")),
    Fault(
        "SAFE-8",
        "a malformed ID is a 500",
        access("        return None", "        return UUID(text) if text else None"),
    ),
    Fault("SAFE-8", "a huge limit overflows", inputs("ge=0, le=100)", "ge=0)")),
    Fault("SAFE-8", "an empty parameter is refused", inputs(" if value})", "})")),
    Fault("SAFE-7", "an empty key is a key", inputs('"Idempotency-Key") or None', '"Idempotency-Key")')),
    Fault(
        "SAFE-7",
        "a failed turn keeps its claim on the key",
        ONE_WORKER,
        top(chat, "CLAIMED = set()"),
        chat(
            ASK,
            f"    if key and (session_id, key) in CLAIMED: raise Conflict\n    CLAIMED.add((session_id, key))\n{ASK}",
        ),
        chat("    return exchange", "    CLAIMED.discard((session_id, key))\n    return exchange"),
    ),
]
