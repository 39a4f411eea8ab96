"""From a context to the messages that the model gets. No input or output here."""

from itertools import dropwhile, groupby

from reference_app.blocks import INJECTION_ORDER
from reference_app.history import trim_to_budget
from reference_app.records import Context, Message

ACKNOWLEDGEMENT = "Understood."


def history_for_prompt(context: Context, token_budget: int) -> list[Message]:
    """The trimmed history, less blank rows and answers whose question was trimmed away."""
    spoken = (message for message in trim_to_budget(context.newest, token_budget) if message["content"].strip())
    return list(dropwhile(lambda message: message["role"] == "assistant", spoken))


def inject_context_messages(context: Context, messages: list[Message]) -> list[Message]:
    injected: list[Message] = []
    for block in INJECTION_ORDER:
        for text in block(context):
            injected += [{"role": "user", "content": text}, {"role": "assistant", "content": ACKNOWLEDGEMENT}]
    return injected + messages


def build_prompt(context: Context, history: list[Message], question: str) -> list[Message]:
    return inject_context_messages(context, _alternating([*history, {"role": "user", "content": question}]))


def _alternating(messages: list[Message]) -> list[Message]:
    """Strict chat templates refuse neighbours of one role."""
    return [
        {"role": role, "content": "\n\n".join(message["content"] for message in run)}
        for role, run in groupby(messages, key=lambda message: message["role"])
    ]
