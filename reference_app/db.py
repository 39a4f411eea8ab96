"""Connections. A statement commits by itself, and holds its connection only while it runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from sqlalchemy import Connection, Engine, Executable, Row, create_engine, make_url
from sqlalchemy.exc import DBAPIError

from reference_app.settings import settings

Rows = Sequence[Row[*tuple[Any, ...]]]
GIVE_UP_SECONDS = 3


@cache
def engine() -> Engine:
    return create_engine(
        make_url(settings().database_url).set(drivername="postgresql+psycopg"),
        # BEGIN and ROLLBACK would double a read's cost, and psycopg drops its prepared statements on ROLLBACK.
        isolation_level="AUTOCOMMIT",
        skip_autocommit_rollback=True,
        pool_size=settings().database_pool_size,
        max_overflow=0,
        pool_timeout=GIVE_UP_SECONDS,
        pool_use_lifo=True,
        hide_parameters=True,
        execution_options={"preserve_rowcount": True},
        connect_args={
            "client_encoding": "utf8",
            "connect_timeout": GIVE_UP_SECONDS,
            "tcp_user_timeout": GIVE_UP_SECONDS * 1000,
            "keepalives_idle": GIVE_UP_SECONDS,
            "keepalives_interval": 1,
            "prepare_threshold": 2 if settings().database_prepare else None,
        },
    )


def write(statement: Executable, **parameters: Any) -> int:
    """Returns the number of rows written."""
    with engine().connect() as connection:
        return connection.execute(statement, parameters).rowcount


def read(statement: Executable, **parameters: Any) -> Rows:
    """Unlike a write, a read can safely be repeated when its connection predates a restart of Postgres."""
    try:
        return _fetch(statement, parameters)
    except DBAPIError as error:
        if not error.connection_invalidated:
            raise
    return _fetch(statement, parameters)


def _fetch(statement: Executable, parameters: dict[str, Any]) -> Rows:
    with engine().connect() as connection:
        return connection.execute(statement, parameters).all()


@contextmanager
def transaction() -> Iterator[Connection]:
    with (
        engine().connect().execution_options(isolation_level="READ COMMITTED") as connection,
        connection.begin(),
    ):
        yield connection
