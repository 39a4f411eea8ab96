"""Bad and oversized input, tokens and logs."""

import hashlib

import pytest

from recallspec.errors import Refused
from recallspec.model import HttpError
from reference_app import inputs


@pytest.mark.parametrize(
    ("method", "path", "body", "detail"),
    [
        ("POST", "/sessions", {"title": "x" * 1001}, "title: String should have at most 1000 characters"),
        ("POST", "/sessions", {"title": "a\x00b"}, "title: must not contain NUL or a lone surrogate"),
        ("POST", "/sessions", [], "body: must be a JSON object"),
        ("POST", "/sessions/{id}/messages", {"text": "Hi"}, "content: Field required"),
        ("POST", "/sessions/{id}/messages", {"content": "\udb8d"}, "content: must not contain NUL or a lone"),
        ("POST", "/sessions/{id}/messages", {"content": "x" * 262_145}, "content: String should have at most 262144"),
        (
            "GET",
            "/sessions/{id}/history?maxMessages=1001",
            None,
            "maxMessages: Input should be less than or equal to 1000",
        ),
        ("GET", "/recent-conversations?limit=101", None, "limit: Input should be less than or equal to 100"),
        ("GET", "/recent-conversations?sinceDate=2026-01-01T00:00:00", None, "sinceDate: must be an RFC 3339 time"),
        ("GET", "/recent-conversations?sinceDate=0001-01-01T00:00:00%2B01:00", None, "sinceDate: must be in the years"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_bad_input_is_a_problem_that_names_the_field(client, session, method, path, body, detail):
    response = client.open("/api" + path.format(id=session.id), method=method, json=body)

    assert (response.status_code, response.mimetype, response.json["status"]) == (422, "application/problem+json", 422)
    assert response.json["detail"].startswith(detail)
    assert response.json["errors"][0]["field"] == detail.partition(":")[0]


def test_the_longest_message_is_accepted_even_with_every_character_escaped(send):
    assert send("é" * inputs.MAX_MESSAGE_CHARACTERS).status_code == 200


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_gets_413_from_the_real_server(user, session, chunked):
    body = b'{"content": "Hi"}' + b" " * inputs.MAX_BODY_BYTES
    path = f"/api/sessions/{session.id}/messages"

    with pytest.raises(Refused, match=r"413.*at most 2097152 bytes"):
        user.driver.request(user.account, "POST", path, body=iter([body]) if chunked else body)


def test_create_user_prints_a_working_token_and_stores_only_its_hash(flask, app, db):
    token = flask("create-user", "Grace").stdout.strip()

    assert app.test_client().post("/api/sessions", headers={"Authorization": f"Bearer {token}"}).status_code == 201
    deleted = db.execute("DELETE FROM users WHERE name = 'Grace' RETURNING token_sha256").fetchall()
    assert deleted == [(hashlib.sha256(token.encode()).hexdigest(),)]


def test_logs_hold_neither_token_nor_text(send, user, model, db, caplog):
    secret = "my " + "diagnosis"
    with model.scripted(lambda _: HttpError(400, f'{{"error": {{"message": "Cannot process {secret}"}}}}')):
        assert send(secret).status_code == 502
    db.execute(f"ALTER TABLE session_messages ADD CONSTRAINT odd CHECK (1 / (content <> '{secret}')::int = 1)")
    try:
        assert send(secret).status_code == 500
    finally:
        db.execute("ALTER TABLE session_messages DROP CONSTRAINT odd")

    assert "answered 502" in caplog.text
    assert "DataError" in caplog.text
    assert secret not in caplog.text
    assert user.account.token not in caplog.text
