"""The reference app inside the test's own process, on the running stack's database and model."""

import pytest

from reference_app import create_app, db, model
from reference_app.settings import settings


@pytest.fixture
def configure(stack, monkeypatch):
    """Sets environment variables for the in-process app."""

    def forget():
        if db.engine.cache_info().currsize:
            db.engine().dispose()
        for cached in (settings, db.engine, model.client):
            cached.cache_clear()

    def set_variables(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        forget()

    set_variables(DATABASE_URL=stack.database_url, **stack.model.environment)
    yield set_variables
    forget()


@pytest.fixture
def app(configure):
    return create_app()


@pytest.fixture
def client(app, user):
    """Signed in as `user`."""
    signed_in = app.test_client()
    signed_in.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {user.account.token}"
    return signed_in


@pytest.fixture
def session(user):
    return user.new_session()


@pytest.fixture
def send(client, session):
    return lambda text, **options: client.post(
        f"/api/sessions/{session.id}/messages", json={"content": text}, **options
    )


@pytest.fixture
def flask(app):
    return lambda *arguments: app.test_cli_runner().invoke(args=arguments)
