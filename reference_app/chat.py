"""One chat turn: load, build the prompt, ask the model, store."""

from uuid import UUID

from sqlalchemy.exc import IntegrityError
from werkzeug.exceptions import Conflict, NotFound, UnprocessableEntity

from reference_app import model
from reference_app.prompt import build_prompt, history_for_prompt
from reference_app.queries.context import load_context
from reference_app.queries.messages import store_exchange
from reference_app.records import Exchange
from reference_app.settings import settings


def take_turn(user_id: UUID, session_id: UUID, question: str, key: str | None) -> Exchange:
    """Nothing is stored, and no connection is held, until the model has answered."""
    context, earlier = load_context(user_id, session_id, key)
    if earlier:
        return _replay(earlier, question)

    history = history_for_prompt(context, settings().token_budget)
    reply = model.complete(build_prompt(context, history, question))
    exchange = Exchange(question, reply, messages_left_out=len(context.newest) - len(history))

    try:
        stored = store_exchange(user_id, session_id, exchange, key)
    except IntegrityError:
        # A request with the same key finished while the model was thinking.
        return _replay(load_context(user_id, session_id, key)[1], question)
    if not stored:
        raise NotFound("The session was deleted, or expired, while the model was answering.")
    return exchange


def _replay(earlier: Exchange | None, question: str) -> Exchange:
    if earlier is None:
        raise Conflict("The history was cleared during this turn. Send it again.")
    if earlier.question != question:
        raise UnprocessableEntity("Idempotency-Key: already used in this session for another message.")
    return earlier
