from tests.faults.edits import Fault, access, accounts, messages, recent

CLEAR = "delete(session_messages).where(message.session_id == session_id)"
EXPIRED = 'not access.session_is_live and request.endpoint != "api.delete_session"'

NOT_PURGED = access("clear_history(access.session_id)", "pass")

FAULTS = [
    Fault("LIFE-1", "clearing leaves the answers", messages(CLEAR, f'{CLEAR}.where(message.role == "user")')),
    Fault("LIFE-1", "clearing has no WHERE", messages(CLEAR, "delete(session_messages)")),
    Fault(
        "LIFE-1",
        "deleting only hides the session",
        accounts(
            "delete(sessions).where(sessions.c.id == session_id)",
            "sessions.update().where(sessions.c.id == session_id).values(expires_at=datetime.min)",
        ),
    ),
    Fault("LIFE-2", "an expired history can be read", access(EXPIRED, f'{EXPIRED} and request.method != "GET"')),
    Fault("LIFE-2", "an expired session cannot be deleted", access(EXPIRED, "not access.session_is_live")),
    Fault("LIFE-2", "expired sessions are recent", recent("            IS_LIVE,\n", "")),
    Fault(
        "LIFE-2",
        "any expiry date counts as past",
        accounts("sessions.c.id, IS_LIVE)", "sessions.c.id, sessions.c.expires_at.is_(None))"),
    ),
    Fault("LIFE-3", "expired messages are kept", NOT_PURGED),
    Fault(
        "LIFE-1",
        "clearing deletes only the newest 8",
        messages(
            CLEAR,
            f"{CLEAR}.where(message.id.in_(select(message.id).filter_by(session_id=session_id).order_by(*NEWEST_FIRST).limit(8)))",
        ),
    ),
]
