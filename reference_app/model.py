"""The call to the model."""

import re
import time
from functools import cache
from typing import Any

import openai
import tenacity
from werkzeug.exceptions import BadGateway, GatewayTimeout

from reference_app.records import Message
from reference_app.settings import settings

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.1
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@cache
def client() -> openai.OpenAI:
    # The SDK's own retries have no overall deadline: they obey a Retry-After of up to two minutes, twice.
    try:
        return openai.OpenAI(max_retries=0)
    except openai.OpenAIError:
        raise SystemExit("OPENAI_API_KEY: Field required") from None


def complete(messages: list[Message]) -> str:
    """The model's answer: never blank, and fit to store. Errors quote nothing that the provider said."""
    try:
        completion = _call_with_retries(messages)
        answer = completion.choices[0].message
        text, refused = answer.content, answer.refusal
    except openai.APITimeoutError:
        raise GatewayTimeout(f"The model did not answer within {settings().openai_timeout:g} s.") from None
    except openai.APIStatusError as error:
        raise BadGateway(f"The model's server answered {error.status_code}.") from None
    except openai.APIConnectionError:
        raise BadGateway("The connection to the model failed.") from None
    except (openai.APIError, ValueError, AttributeError, LookupError, TypeError):
        # The SDK passes on whatever comes with a 200, even HTML.
        raise BadGateway("The model's server did not answer with a chat completion.") from None
    if refused:
        raise BadGateway("The model refused to answer.")
    if not isinstance(text, str) or not text.strip():
        raise BadGateway("The model's answer was empty.")
    return storable(text)


def storable(text: str) -> str:
    """Postgres holds neither NUL nor a lone surrogate."""
    return UNSTORABLE.sub("\ufffd", text)


def _call_with_retries(messages: Any) -> Any:
    seconds = settings().openai_timeout
    deadline = time.monotonic() + seconds
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_transient),
        wait=_pause,
        stop=tenacity.stop_after_attempt(ATTEMPTS) | tenacity.stop_before_delay(seconds),
        reraise=True,
    )
    return retrying(
        lambda: client().chat.completions.create(
            model=settings().openai_model, messages=messages, timeout=max(0.01, deadline - time.monotonic())
        )
    )


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, openai.APIStatusError):
        return error.status_code in (408, 409, 429) or error.status_code >= 500
    return isinstance(error, openai.APIConnectionError)


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    headers = error.response.headers if isinstance(error, openai.APIStatusError) else {}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    return FIRST_PAUSE_SECONDS * state.attempt_number
