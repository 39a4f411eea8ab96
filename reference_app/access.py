"""Runs before every call under /api, so that no route can forget it."""

from uuid import UUID

from flask import g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Gone, NotFound, Unauthorized

from reference_app.queries.accounts import find_access
from reference_app.queries.messages import clear_history


def check_access() -> None:
    """Sets `g.user_id`, and lets a route's `session_id` through only if it is the user's own and live."""
    arguments = request.view_args or {}
    authorization = request.authorization
    token = authorization.token if authorization and authorization.type == "bearer" else None
    access = find_access(token, _as_uuid(arguments.get("session_id", ""))) if token else None
    if access is None:
        raise Unauthorized("Send a valid token as `Authorization: Bearer TOKEN`.", None, WWWAuthenticate("bearer"))
    g.user_id = access.user_id

    if "session_id" in arguments:
        if access.session_id is None:
            raise NotFound("There is no such session.")
        if not access.session_is_live and request.endpoint != "api.delete_session":
            clear_history(access.session_id)
            raise Gone("The session has expired.")
        arguments["session_id"] = access.session_id


def _as_uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None
