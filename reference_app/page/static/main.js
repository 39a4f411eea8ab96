import { api, token } from "./api.js";
import "./chat.js";
import { loadConversations } from "./conversations.js";
import { attempt, byId } from "./dom.js";
import "./forms.js";
import "./inspector.js";
import { on, open } from "./state.js";

const paneButtons = byId("panes").querySelectorAll("button");

function showPane(name) {
  document.body.dataset.pane = name;
  for (const button of paneButtons) button.ariaCurrent = String(button.dataset.pane === name);
}

async function start() {
  // A fragment never reaches the server or its logs; it is taken out of the address bar at once.
  const fromLink = new URLSearchParams(location.hash.slice(1)).get("token");
  if (fromLink) {
    token.set(fromLink);
    history.replaceState(null, "", location.pathname);
  }
  byId("sign-in").hidden = Boolean(token.get());
  if (!token.get()) return;
  const [me, conversations] = await Promise.all([api("GET", "/page/me"), loadConversations()]).catch((error) => {
    byId("sign-in").hidden = error.status !== 401;
    throw error.status === 401 ? new Error("That token is not known here.") : error;
  });
  byId("model").textContent = `Model: ${me.model}`;
  for (const id of ["app", "model", "open-profile"]) byId(id).hidden = false;
  const remembered = sessionStorage.getItem("open");
  open(conversations.find(({ id, live }) => live && (!remembered || id === remembered)));
}

for (const button of paneButtons) button.onclick = () => showPane(button.dataset.pane);
on("opened", () => {
  showPane("chat");
  byId("draft").focus();
});
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  token.set(event.target.elements.token.value.trim());
  location.reload();
};
addEventListener("hashchange", () => location.reload());
attempt(byId("notice"), start);
