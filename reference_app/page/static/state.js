import { api } from "./api.js";

const TITLE_CHARACTERS = 60;
const events = new EventTarget();

// "opened": another conversation is on show. "changed": something that the next prompt rests on has changed.
export const on = (name, listener) => events.addEventListener(name, listener);
export const announce = (name) => events.dispatchEvent(new Event(name));

// A new conversation has no ID until something is put into it.
export let current = { id: null, title: "New conversation" };

export function open(conversation = { id: null, title: "New conversation" }) {
  current = conversation;
  sessionStorage.setItem("open", current.id ?? "new");
  announce("opened");
}

export async function ensureStored(conversation, firstWords) {
  if (conversation.id) return;
  const title = [...firstWords.trim().split("\n")[0]].slice(0, TITLE_CHARACTERS).join("");
  const { id } = await api("POST", "/sessions", { title });
  Object.assign(conversation, { id, title });
  if (conversation === current) sessionStorage.setItem("open", id);
}
