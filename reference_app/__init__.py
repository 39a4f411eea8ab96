"""The reference implementation of the chat-memory contract. Start reading at `chat.py`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask


def create_app() -> "Flask":
    # Imported here, so that migrating does not wait for Flask and the model's SDK.
    from flask import Flask

    from reference_app import api, commands, db, errors, page
    from reference_app.inputs import MAX_BODY_BYTES

    db.engine()  # Now, or first requests that arrive together would each build a pool. It connects on first use.
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    for blueprint in (errors.blueprint, api.blueprint, commands.blueprint, page.blueprint):
        app.register_blueprint(blueprint)
    app.add_url_rule("/healthz", view_func=api.health)
    return app
