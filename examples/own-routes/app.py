"""An app that has never heard of the contract: cookie login, integer IDs, its own tables, streamed replies.

It keeps 6 messages and 1000 tokens. Anyone can sign in under any name, so it is for checking only.
"""

import json
import os
import secrets
import sys
from collections.abc import Iterator
from math import ceil
from pathlib import Path
from typing import Any

import psycopg
from flask import Flask, Response, abort, request, session
from openai import OpenAI

app = Flask(__name__)
app.secret_key = secrets.token_bytes()


def query(statement: str, *parameters: object) -> list[Any]:
    with psycopg.connect(os.environ["DATABASE_URL"]) as db:
        cursor = db.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else []


def window(thread: int, last: int = 6, budget: int = 1000) -> list[Any]:
    if not query("SELECT 1 FROM threads WHERE id = %s AND account = %s", thread, session.get("account")):
        abort(404)
    newest = "SELECT from_bot, body, cost FROM posts WHERE thread = %s ORDER BY posted DESC, id DESC LIMIT %s"
    posts = query(newest, thread, last)
    while sum(cost for _, _, cost in posts) > budget:
        posts.pop()
    return [{"role": "assistant" if from_bot else "user", "content": body} for from_bot, body, _ in reversed(posts)]


@app.get("/healthz")
def health() -> str:
    return "ok"


@app.post("/login")
def login() -> str:
    [(session["account"],)] = query("SELECT id FROM accounts WHERE login = %s", request.form["login"]) or abort(401)
    return "Welcome"


@app.post("/threads")
def create_thread() -> str:
    insert = "INSERT INTO threads (account, subject) VALUES (%s, %s) RETURNING id"
    return str(query(insert, session.get("account") or abort(401), request.form.get("subject"))[0][0])


@app.get("/threads/<int:thread>")
def read_thread(thread: int) -> list[Any]:
    given = {name: request.args[name] for name in ("last", "budget") if name in request.args}
    return window(thread, **{name: int(text) if text.isdecimal() else abort(400) for name, text in given.items()})


@app.post("/threads/<int:thread>/ask")
def ask(thread: int) -> Response:
    question = request.get_json()["text"]
    messages = [*window(thread), {"role": "user", "content": question}]

    def events() -> Iterator[str]:
        answer = ""
        for event in model.responses.create(model="any", instructions="Be brief.", input=messages, stream=True):
            if event.type == "response.output_text.delta":
                answer += event.delta
                yield f"data: {json.dumps(event.delta)}\n\n"
        insert = "INSERT INTO posts (thread, from_bot, body, cost) VALUES (%s, false, %s, %s), (%s, true, %s, %s)"
        query(insert, thread, question, ceil(len(question) / 4), thread, answer, ceil(len(answer) / 4))

    return Response(events(), mimetype="text/event-stream")


if sys.argv[1:] == ["migrate"]:
    query(Path(__file__).with_name("schema.sql").read_text())
elif __name__ == "__main__":
    model = OpenAI()
    app.run(port=int(os.environ["PORT"]))
