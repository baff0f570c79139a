// Requests to the server.

export class ApiError extends Error {
  constructor({ error, code, suggestions = [] }) {
    super(error);
    Object.assign(this, { code, suggestions });
  }
}

/** A path with those of the parameters that have a value. */
export function address(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export async function request(path, parameters, options = {}) {
  let response;
  try {
    response = await fetch(address(`/api/${path}`, parameters), options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new ApiError({ code: "offline", error: "The server does not answer. Is “engine serve” still running?" });
  }
  if (response.ok) return response;
  const unexplained = { code: "internal", error: `The server answered with status ${response.status}.` };
  const error = new ApiError(await response.json().catch(() => unexplained));
  if (error.code === "unauthorized" && path !== "session") dispatchEvent(new Event("unauthorized"));
  throw error;
}

export const get = async (path, parameters, signal) => (await request(path, parameters, { signal })).json();

export async function post(path, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(path, {}, options)).json();
}

export const undo = async (id) => (await request(`reviews/${id}`, {}, { method: "DELETE" })).json();
