// Changes that outlast a dropped connection. Each may be sent any number of times, and is made once.

import { get, post, upload } from "./api.js";
import { site } from "./site.js";

const FIRST_WAIT_MS = 400;
const LONGEST_WAIT_MS = 5000;
const SILENCE_MS = 300_000;
const ACTIVITY_MS = 700;
const NO_ANSWER = "The connection has dropped. Nothing is lost, and this goes on when it is back…";
const WAITS = {
  offline: NO_ANSWER,
  stopping: NO_ANSWER,
  unauthorized: "Waiting for the token…",
  index_busy: "Waiting for another program to finish changing the index…",
};

export const sizeLimit = () => `${site.max_upload_bytes / 2 ** 20} MiB`;

/** A `job` has a `signal` that stops it, and `wait(text)` to say why it is held up, or no longer. */
export async function persistently(job, attempt) {
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    job.signal.throwIfAborted();
    // A connection can also die without a word.
    const controller = new AbortController();
    const abandon = () => controller.abort();
    const timer = setTimeout(abandon, SILENCE_MS);
    job.signal.addEventListener("abort", abandon);
    try {
      const reply = await attempt(controller.signal);
      job.wait(null);
      return reply;
    } catch (error) {
      if (!controller.signal.aborted && !WAITS[error.code]) throw error;
      job.signal.throwIfAborted();
      job.wait(WAITS[error.code]);
    } finally {
      clearTimeout(timer);
      job.signal.removeEventListener("abort", abandon);
    }
    await new Promise((resume) => setTimeout(resume, wait));
  }
}

/** `body` needs a `request_id`. `onactivity` hears what the server is doing meanwhile. */
export async function change(job, path, body, onactivity) {
  let ended = false;
  const listen = async () => {
    const { activity } = await get("health").catch(() => ({}));
    if (activity && !ended) onactivity(activity);
  };
  const timer = onactivity && setInterval(listen, ACTIVITY_MS);
  try {
    return await persistently(job, (signal) => post(path, body, signal));
  } finally {
    ended = true;
    clearInterval(timer);
  }
}

/**
 * Send `files`, each a `name` and a `file`, and then the change that adds them.
 * `show(text, share)` is told how far it is. `unreadable` hears of a file that is passed over.
 */
export async function withPictures(job, path, body, files, show, unreadable) {
  for (let tries = 1; ; tries++) {
    const pictures = [];
    for (const [at, { name, file }] of files.entries()) {
      show("Sending the photographs…", at / files.length / 2);
      // Otherwise a file that has been moved away would look like a dropped connection.
      const bytes = await file.arrayBuffer().catch(() => unreadable(file));
      if (bytes) pictures.push({ name, ...(await persistently(job, (signal) => upload("uploads", {}, bytes, signal))) });
    }
    show(files.length ? "Looking at the photographs…" : "Saving…", 0.5);
    try {
      return await change(job, path, { ...body, pictures }, ({ stage, done, total }) => {
        if (stage === "Loading the model" && !done) show("Waking the model, which takes a moment the first time…", 0.5);
        if (stage === "Ingesting" && total) show("Looking at the photographs…", 0.5 + (0.3 * done) / total);
        if (stage === "Keeping copies for print") show("Keeping copies for print…", 0.8 + (0.2 * done) / total);
      });
    } catch (error) {
      // A server that has been started again has forgotten them.
      if (error.code !== "upload_missing" || tries > 2) throw error;
    }
  }
}
