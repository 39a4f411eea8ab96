from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from reference_app import db

CLIENTS = 16


def test_first_requests_that_arrive_together_share_one_pool(app, monkeypatch):
    """Each would otherwise build a pool of its own, and together they would use up Postgres's connections."""
    together, built = Barrier(CLIENTS), []
    create_engine = db.create_engine
    monkeypatch.setattr(db, "create_engine", lambda *a, **options: built.append(1) or create_engine(*a, **options))

    def first_request(_):
        together.wait()
        return app.test_client().get("/healthz").status_code

    with ThreadPoolExecutor(CLIENTS) as pool:
        statuses = list(pool.map(first_request, range(CLIENTS)))

    assert (statuses, built) == ([200] * CLIENTS, [])
