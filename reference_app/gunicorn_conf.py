"""`gunicorn -c python:reference_app.gunicorn_conf` serves the app."""

import gc
import os

from reference_app import model

wsgi_app = "reference_app:create_app()"
bind = f"127.0.0.1:{os.environ.get('PORT', 8000)}"
workers = int(os.environ.get("WEB_CONCURRENCY", 2))
# A turn spends nearly all its time waiting for the model, so this is the number of turns a worker can have open.
threads = 100
preload_app = True
control_socket_disable = True


def on_starting(_server: object) -> None:
    """Load the SDK once, rather than in each worker's first turn."""
    model.client().chat.completions  # noqa: B018
    # Workers then share these objects' pages, and no collection, not even the last, walks them.
    gc.freeze()
