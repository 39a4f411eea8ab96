import { api } from "./api.js";
import { attempt, byId, count, element, time, userText } from "./dom.js";
import { announce, current, ensureStored } from "./state.js";

const errorIn = (form) => form.querySelector(".error");
const [profileForm, eventForm, documentForm] = ["profile-form", "event-form", "document-form"].map(byId);

function onSubmit(form, save) {
  form.onsubmit = (event) => {
    event.preventDefault();
    const saveAndAnnounce = async () => {
      await save(Object.fromEntries(new FormData(form)));
      announce("changed");
    };
    attempt(errorIn(form), saveAndAnnounce, event.submitter);
  };
}

function removableItem(form, { title, detail, path, reload }) {
  const remove = async () => {
    await api("DELETE", path);
    await reload();
    form.elements.title.focus();
    announce("changed");
  };
  const button = element("button", { className: "quiet danger", ariaLabel: `Remove ${title}` }, "Remove");
  button.onclick = () => attempt(errorIn(form), remove, button);
  return element("li", {}, userText(title), element("small", {}, detail), button);
}

async function loadEvents() {
  const { events } = await api("GET", "/page/events");
  const items = events.map(({ id, title, startsAt }) =>
    removableItem(eventForm, { title, detail: time(startsAt), path: `/page/events/${id}`, reload: loadEvents }),
  );
  byId("event-list").replaceChildren(...items);
}

async function loadDocuments() {
  const path = `/page/sessions/${current.id}/documents`;
  const { documents } = current.id ? await api("GET", path) : { documents: [] };
  const items = documents.map(({ id, title, characters }) =>
    removableItem(documentForm, { title, detail: count(characters, "character"), path: `${path}/${id}`, reload: loadDocuments }),
  );
  byId("document-list").replaceChildren(...items);
}

byId("zones").append(...Intl.supportedValuesOf("timeZone").map((value) => element("option", { value })));

byId("open-profile").onclick = () =>
  attempt(byId("notice"), async () => {
    const [{ memory, timezone }] = await Promise.all([api("GET", "/page/me"), loadEvents()]);
    profileForm.elements.memory.value = memory ?? "";
    profileForm.elements.timezone.value = timezone ?? "";
    byId("saved").textContent = "";
    byId("profile").showModal();
  });

byId("open-documents").onclick = () =>
  attempt(byId("notice"), async () => {
    await loadDocuments();
    byId("documents").showModal();
  });

profileForm.oninput = () => (byId("saved").textContent = "");

onSubmit(profileForm, async ({ memory, timezone }) => {
  await api("PUT", "/page/me", { memory: memory || null, timezone: timezone.trim() || null });
  byId("saved").textContent = "Saved.";
});

onSubmit(eventForm, async ({ title, startsAt }) => {
  if (new Date(startsAt) <= Date.now()) throw new Error("That time has passed, so the model would never be told of it.");
  await api("POST", "/page/events", { title, startsAt: new Date(startsAt) });
  eventForm.reset();
  await loadEvents();
});

onSubmit(documentForm, async (fields) => {
  await ensureStored(current, fields.title);
  announce("renamed");
  await api("POST", `/page/sessions/${current.id}/documents`, fields);
  documentForm.reset();
  await loadDocuments();
});
