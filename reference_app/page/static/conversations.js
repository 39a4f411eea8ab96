import { api, withCursor } from "./api.js";
import { attempt, byId, element, time, userText } from "./dom.js";
import { current, on, open } from "./state.js";

const list = byId("conversation-list");
const olderButton = byId("older-conversations");
let older = null;

function row(conversation) {
  const button = element(
    "button",
    { value: conversation.id, onclick: () => open(conversation) },
    userText(conversation.title),
    element("small", {}, time(conversation.updatedAt), !conversation.live && ", expired"),
  );
  return element("li", {}, button);
}

function markCurrent() {
  for (const button of list.querySelectorAll("button")) button.ariaCurrent = String(button.value === current.id);
}

export async function loadConversations(cursor) {
  const page = await api("GET", withCursor("/page/sessions", cursor));
  list[cursor ? "append" : "replaceChildren"](...page.sessions.map(row));
  older = page.older;
  olderButton.hidden = !older;
  markCurrent();
  return page.sessions;
}

byId("new-conversation").onclick = () => open();
olderButton.onclick = () => attempt(byId("notice"), () => loadConversations(older), olderButton);
on("opened", markCurrent);
on("changed", () => attempt(byId("notice"), loadConversations));
