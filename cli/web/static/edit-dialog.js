// A dialog that makes a change, and stays open with what was typed until that is saved.

import { requestId } from "./api.js";
import { button, dialog, fill, h } from "./dom.js";
import { change } from "./sending.js";

/** `act` is given `send(path, body)`. Resolves with its result, or with nothing if the user leaves. */
export async function editDialog(title, content, verb, act, { danger = false } = {}) {
  const controller = new AbortController();
  const request_id = requestId();
  const problem = h("p.problem", { role: "alert" });
  const job = { signal: controller.signal, wait: (text) => fill(problem, text) };
  const submit = h(danger ? "button.danger" : "button.primary", verb);
  const result = await dialog(title, (close) => {
    const onsubmit = async (event) => {
      event.preventDefault();
      if (submit.hasAttribute("aria-busy")) return;
      submit.setAttribute("aria-busy", "true");
      await act((path, body) => change(job, path, { ...body, request_id })).then(close, (error) => fill(problem, error.message));
      submit.removeAttribute("aria-busy");
    };
    return h("form.form", { onsubmit }, h("h2", { dir: "auto" }, title), content, problem, h("div.actions", button("", () => close(), "Cancel"), submit));
  });
  controller.abort();
  return result;
}
