// Per tab, so that two tabs can be two users.
export const token = {
  get: () => sessionStorage.getItem("token"),
  set(value) {
    sessionStorage.clear();
    sessionStorage.setItem("token", value);
  },
};

export async function api(method, path, body, headers = {}) {
  const response = await fetch(`/api${path}`, {
    method,
    headers: { Authorization: `Bearer ${token.get()}`, "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The app cannot be reached.");
  });
  const data = await response.json().catch(() => null);
  if (response.ok) return data;
  throw Object.assign(new Error(data?.detail ?? `The app answered ${response.status}.`), { status: response.status });
}

export const withCursor = (path, cursor) => (cursor ? `${path}?${new URLSearchParams(cursor)}` : path);
