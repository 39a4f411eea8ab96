"""The contract's HTTP calls."""

from datetime import UTC, datetime
from uuid import UUID

from flask import Blueprint, Response, g
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from werkzeug.exceptions import NotFound

from reference_app import db, inputs
from reference_app.access import check_access
from reference_app.chat import take_turn
from reference_app.facts import regenerate_fact_sheet
from reference_app.queries import accounts, messages, recent, sheets
from reference_app.records import FactSheet

blueprint = Blueprint("api", __name__, url_prefix="/api")
blueprint.before_request(check_access)


@blueprint.after_app_request
def keep_private(response: Response) -> Response:
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def health() -> ResponseReturnValue:
    db.read(select(1))
    return {"status": "ok"}


@blueprint.post("/sessions")
def create_session() -> ResponseReturnValue:
    body = inputs.body(inputs.NewSession)
    return {"id": accounts.create_session(g.user_id, body.title, body.expires_at)}, 201


@blueprint.delete("/sessions/<session_id>")
def delete_session(session_id: UUID) -> ResponseReturnValue:
    accounts.delete_session(session_id)
    return "", 204


@blueprint.post("/sessions/<session_id>/messages")
def send_message(session_id: UUID) -> ResponseReturnValue:
    exchange = take_turn(g.user_id, session_id, inputs.body(inputs.NewMessage).content, inputs.idempotency_key())
    return {"reply": exchange.reply, "messagesLeftOut": exchange.messages_left_out}


@blueprint.get("/sessions/<session_id>/history")
def read_history(session_id: UUID) -> ResponseReturnValue:
    query = inputs.query(inputs.HistoryQuery)
    return {"messages": messages.get_session_history(session_id, query.max_messages, query.token_budget)}


@blueprint.delete("/sessions/<session_id>/history")
def clear_history(session_id: UUID) -> ResponseReturnValue:
    messages.clear_history(session_id)
    return {"cleared": True, "sessionId": session_id}


@blueprint.get("/recent-conversations")
def read_recent_conversations() -> ResponseReturnValue:
    query = inputs.query(inputs.RecentQuery)
    conversations = recent.get_recent_conversations_with_user_messages(
        g.user_id, query.exclude_conversation_id, query.since_date, query.limit
    )
    return {"conversations": conversations}


@blueprint.post("/fact-sheets")
def regenerate_facts() -> ResponseReturnValue:
    return sheet_as_json(regenerate_fact_sheet(g.user_id)), 201


@blueprint.get("/fact-sheets/latest")
def read_facts() -> ResponseReturnValue:
    if sheet := sheets.get_latest_fact_sheet(g.user_id):
        return sheet_as_json(sheet)
    raise NotFound("There is no fact sheet yet.")


@blueprint.delete("/fact-sheets")
def forget_facts() -> ResponseReturnValue:
    sheets.forget_facts(g.user_id)
    return "", 204


def sheet_as_json(sheet: FactSheet) -> dict[str, object]:
    return {"facts": sheet.facts, "createdAt": rfc_3339(sheet.created_at)}


def rfc_3339(time: datetime) -> str:
    return time.astimezone(UTC).isoformat()
