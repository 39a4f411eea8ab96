"""Settings, each read from the environment variable of the same name in capitals."""

from functools import cache

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings


class Settings(BaseSettings, env_ignore_empty=True):
    database_url: str = Field(pattern=r"^postgres(ql)?://", repr=False)
    database_pool_size: PositiveInt = 10
    # Off behind a PgBouncer in transaction mode that does not track prepared statements.
    database_prepare: bool = True

    # The SDK reads OPENAI_BASE_URL and OPENAI_API_KEY itself.
    openai_model: str = "gpt-4o-mini"
    # Seconds to wait for an answer, retries included.
    openai_timeout: PositiveFloat = 25

    max_messages: NonNegativeInt = 8
    token_budget: NonNegativeInt = 4000
    recent_conversations: NonNegativeInt = 5
    recent_messages: PositiveInt = 5
    message_characters: PositiveInt = 500
    upcoming_events: NonNegativeInt = 5


@cache
def settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # Without the values, one of which holds a password.
        raise SystemExit("\n".join(f"{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())) from None
