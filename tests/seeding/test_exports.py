import io
import json
import zipfile
from datetime import UTC, datetime

import pytest

from recallspec.errors import CannotRun

NOON = 1_750_000_000


def node(parent, role, *parts, seconds=None, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)}
    time = None if seconds is None else NOON + seconds
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, "create_time": time, **more}}


CHATGPT_TREE = {
    "root": {"parent": None, "message": None},
    "system": node("root", "system", "Be kind"),
    "custom": node("system", "user", "Call me Al", metadata={"is_visually_hidden_from_conversation": True}),
    "q1": node(
        "custom", "user", {"content_type": "image_asset_pointer"}, "What is this?", seconds=5, kind="multimodal_text"
    ),
    "abandoned": node("q1", "assistant", "A cat", seconds=6),
    "search": node("q1", "assistant", "search('dog')", seconds=7, recipient="web"),
    "tool": node("search", "tool", "Results", seconds=7),
    "thought": node("tool", "assistant", "Hmm", seconds=7, kind="thoughts"),
    "a1": node("thought", "assistant", "A dog", seconds=4),
    "q2": node("a1", "user", "Sure?"),
    "a2": node("q2", "assistant", "Yes", seconds=9),
}


def said(conversation):
    """In the order in which a history would give them."""
    times = [message.created_at for message in conversation.messages]
    assert times == sorted(set(times))
    assert times[-1] <= conversation.updated_at <= datetime.now(UTC)
    return [(message.role, message.content) for message in conversation.messages]


@pytest.mark.parametrize("current_node", ["a2", None])
def test_chatgpt_follows_the_tree_not_the_times(read, current_node):
    export = {"title": None, "update_time": None, "current_node": current_node, "mapping": CHATGPT_TREE}

    scenario = read([export, {"title": "Empty", "mapping": {}}])

    [conversation] = scenario.conversations
    assert said(conversation) == [
        ("user", "What is this?"),
        ("assistant", "A dog"),
        ("user", "Sure?"),
        ("assistant", "Yes"),
    ]
    assert conversation.updated_at.timestamp() == NOON + 9
    assert (scenario.skipped_conversations, scenario.skipped_messages) == (1, 6)


def test_chatgpt_keeps_the_branch_that_was_on_show(read):
    [conversation] = read({"current_node": "abandoned", "mapping": CHATGPT_TREE}).conversations

    assert said(conversation) == [("user", "What is this?"), ("assistant", "A cat")]


def test_claude_keeps_array_order_and_counts_blank_conversations(read):
    def message(sender, text, *blocks):
        return {"sender": sender, "text": text, "content": list(blocks), "created_at": "2025-06-21T20:48:39Z"}

    blocks = [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "One"}, {"type": "text", "text": "Two"}]
    messages = [message("human", "Old style"), message("human", "Again\x00"), message("assistant", "Stale", *blocks)]
    blank = [{"name": "", "chat_messages": []}, {"name": "", "chat_messages": [message("human", "")]}]

    scenario = read([*blank, {"name": "Tides", "updated_at": "2025-06-21T20:48:39Z", "chat_messages": messages}])

    [conversation] = scenario.conversations
    assert said(conversation) == [("user", "Old style"), ("user", "Again\ufffd"), ("assistant", "One\nTwo")]
    assert (conversation.title, scenario.skipped_conversations) == ("Tides", 2)


def test_times_in_the_future_are_brought_back(read):
    messages = [{"sender": "human", "text": text, "created_at": "2999-01-01T00:00:00Z"} for text in "ab"]

    assert said(read([{"chat_messages": messages}]).conversations[0]) == [("user", "a"), ("user", "b")]


def test_jsonl_keeps_file_order_and_takes_text_parts_only(read):
    parts = [{"type": "text", "text": "Line\u2028break"}, {"type": "image_url", "image_url": {"url": "x"}}]
    first = [
        {"role": "system", "content": "Be kind"},
        {"role": "user", "content": parts},
        {"role": "assistant", "content": None},
    ]
    lines = [
        json.dumps({"messages": each}, ensure_ascii=False) for each in (first, [{"role": "User", "content": "Hi"}])
    ]

    scenario = read("\ufeff" + "\r\n\r\n".join(lines))

    assert [said(each) for each in scenario.conversations] == [[("user", "Line\u2028break")], [("user", "Hi")]]
    assert scenario.conversations[0].updated_at < scenario.conversations[1].updated_at
    assert scenario.skipped_messages == 2


def zipped():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr("conversations.json", "[]")
    return archive.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"messages": []}\n\n{"messages": [}', "input:3:15: not valid JSON"),
        ('{"messages": []}\n{"messages": [{"content": "Hi"}]}', "input:2: messages[0].role: is missing"),
        (
            '{"messages": [{"role": "usr", "content": "Hi"}]}',
            "input:1: messages[0]: unknown role 'usr'; did you mean 'user'",
        ),
        ('{"messages": [{"role": "user", "text": "Hi"}]}', "input:1: messages[0]: a user message needs `content`"),
        ('{"messages": []}\n{"prompt": "Hi"}', "input:2: has no `mapping`"),
        (
            [{"mapping": {"a": {"parent": "b"}, "b": {"parent": "a"}}}],
            "input: conversation 1: its `parent` links form a loop",
        ),
        (
            [{"chat_messages": [{"sender": "human", "created_at": "soon"}]}],
            "conversation 1: chat_messages[0].created_at:",
        ),
        (zipped(), "is a zip archive; unpack it"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_broken_export_gets_place_and_cause(read, content, message):
    with pytest.raises(CannotRun) as problem:
        read(content)

    assert message in str(problem.value)


def test_a_time_at_the_end_of_the_calendar_is_brought_into_the_past(read):
    last = {"sender": "human", "text": "Hi", "created_at": "9999-12-31T23:59:59.999999Z"}

    [conversation] = read([{"chat_messages": [last, last]}]).conversations

    assert conversation.messages[0].created_at < conversation.messages[1].created_at <= datetime.now(UTC)
