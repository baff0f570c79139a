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

function brokenOff(error) {
  if (error.name === "AbortError") throw error;
  throw new ApiError({ code: "offline", error: "The server does not answer. Check the connection, and that Pictolex is still running." });
}

export async function request(path, parameters, options = {}) {
  let response;
  try {
    response = await fetch(address(`/api/${path}`, parameters), options);
  } catch (error) {
    brokenOff(error);
  }
  if (response.ok) return response;
  // A proxy answers for a server that it cannot reach, or that it is tired of waiting for.
  const code = [502, 503, 504].includes(response.status) ? "offline" : "internal";
  const unexplained = { code, error: `The server answered with status ${response.status}.` };
  const error = new ApiError(await response.json().catch(() => unexplained));
  if (error.code === "unauthorized" && path !== "session") dispatchEvent(new Event("unauthorized"));
  throw error;
}

const ask = async (path, parameters, options) => (await request(path, parameters, options)).json().catch(brokenOff);

export const get = (path, parameters, signal) => ask(path, parameters, { signal });

export const post = (path, body, signal) =>
  ask(path, {}, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });

export const upload = (path, parameters, body, signal) => ask(path, parameters, { method: "POST", body, signal });

/** A page that a phone reaches by plain HTTP has no `crypto.randomUUID`. */
export const requestId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
