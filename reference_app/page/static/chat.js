import { api, withCursor } from "./api.js";
import { attempt, byId, count, element } from "./dom.js";
import { announce, current, ensureStored, on, open } from "./state.js";

const [messages, scroller, draft, error] = ["messages", "scroller", "draft", "turn-error"].map(byId);
const olderButton = byId("older-messages");
let older = null;

// For each conversation: what is typed, and how its last turn stands. It survives looking at another one.
const turns = new Map();

function turnOf(conversation) {
  const turn = turns.get(conversation.id) ?? turns.get(conversation) ?? { text: "", waiting: false, error: "", note: "" };
  turns.set(conversation.id ?? conversation, turn);
  return turn;
}

const bubble = ({ role, content }, extra = "") => element("li", { className: `${role} ${extra}`, dir: "auto" }, content);

function showTurn() {
  const turn = turnOf(current);
  byId("title").textContent = current.title;
  byId("clear").disabled = byId("delete").disabled = !current.id || turn.waiting;
  byId("send").ariaDisabled = String(turn.waiting);
  byId("turn-note").textContent = turn.note;
  error.textContent = turn.error;
  Object.assign(draft, { value: turn.text, readOnly: turn.waiting });
  for (const pending of messages.querySelectorAll(".pending")) pending.remove();
  if (turn.waiting) {
    messages.append(
      bubble({ role: "user", content: turn.text }, "pending"),
      bubble({ role: "assistant", content: "Waiting for the model…" }, "pending waiting"),
    );
  }
  scroller.scrollTop = scroller.scrollHeight;
}

async function loadMessages(cursor) {
  const conversation = current;
  const path = `/page/sessions/${conversation.id}/messages`;
  const page = conversation.id ? await api("GET", withCursor(path, cursor)) : { messages: [] };
  if (conversation !== current) return;
  const distanceFromEnd = scroller.scrollHeight - scroller.scrollTop;
  messages[cursor ? "prepend" : "replaceChildren"](...page.messages.map((message) => bubble(message)));
  messages.dataset.empty = "No messages yet. The context inspector shows what the model will be told.";
  older = page.older;
  olderButton.hidden = !older;
  if (cursor) scroller.scrollTop = scroller.scrollHeight - distanceFromEnd;
  else showTurn();
}

async function show() {
  const conversation = current;
  messages.replaceChildren();
  messages.dataset.empty = "Loading…";
  olderButton.hidden = true;
  showTurn();
  await loadMessages().catch((failure) => {
    if (conversation === current) messages.dataset.empty = failure.message;
  });
}

async function send() {
  const conversation = current;
  const turn = turnOf(conversation);
  if (turn.waiting || !turn.text.trim()) return;
  // The same key for the same text, so that sending again cannot store a turn twice.
  if (turn.keyFor !== turn.text) Object.assign(turn, { keyFor: turn.text, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  Object.assign(turn, { waiting: true, error: "", note: "" });
  showTurn();
  try {
    await ensureStored(conversation, turn.text);
    turns.set(conversation.id, turn);
    const path = `/sessions/${conversation.id}/messages`;
    const answer = await api("POST", path, { content: turn.text }, { "Idempotency-Key": turn.key });
    if (conversation.id === current.id) {
      messages.append(bubble({ role: "user", content: turn.text }), bubble({ role: "assistant", content: answer.reply }));
    }
    Object.assign(turn, { text: "", keyFor: null });
    if (answer.messagesLeftOut) turn.note = `That turn's prompt left out ${count(answer.messagesLeftOut, "recent message")}.`;
  } catch (failure) {
    turn.error = `${failure.message} Your message is still here; send it again.`;
  }
  turn.waiting = false;
  if (conversation.id === current.id) showTurn();
  announce("changed");
}

function onConfirmed(id, question, action) {
  byId(id).onclick = () =>
    confirm(question) &&
    attempt(error, async () => {
      await action();
      announce("changed");
    });
}

onConfirmed("clear", "Delete every message of this conversation?", async () => {
  await api("DELETE", `/sessions/${current.id}/history`);
  turnOf(current).note = "";
  await show();
});
onConfirmed("delete", "Delete this conversation?", async () => {
  await api("DELETE", `/sessions/${current.id}`);
  open();
});
byId("composer").onsubmit = (event) => {
  event.preventDefault();
  send();
};
draft.oninput = () => (turnOf(current).text = draft.value);
draft.onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    send();
  }
};
olderButton.onclick = () => attempt(error, () => loadMessages(older), olderButton);
on("opened", show);
on("renamed", showTurn);
