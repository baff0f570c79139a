// A form's long piece of work, with its progress, a way to stop it, and why it failed.

import { button, fill, h } from "./dom.js";
import { announce, toast } from "./states.js";

let running = 0;

addEventListener("beforeunload", (event) => running && event.preventDefault());

/** The `controls`, a fieldset, are disabled meanwhile. The work goes on while another section is shown. */
export function task(controls) {
  const element = h("div.task", { tabindex: -1 });

  function fail(message) {
    fill(element, h("p.problem", { role: "alert" }, message));
    if (!element.isConnected) toast(message, { failed: true });
  }

  /** `work` gets a job, as sending.js takes it, with `show(text, share)`. Undefined means that it failed. */
  async function run(work) {
    const controller = new AbortController();
    const bar = h("progress", { "aria-label": "Progress", max: 1 });
    const [step, hitch] = [h("span"), h("p.doubt", { role: "status" })];
    const job = {
      signal: controller.signal,
      wait: (text) => hitch.textContent === (text ?? "") || fill(hitch, text),
      show(text, share) {
        if (step.textContent !== text) announce((step.textContent = text));
        if (share == null) bar.removeAttribute("value");
        else bar.value = share;
      },
    };
    const focused = document.activeElement;
    fill(element, h("div.split", step, button("", () => controller.abort(), "Stop")), bar, hitch).focus();
    controls.disabled = true;
    running++;
    try {
      const result = await work(job);
      fill(element);
      return result;
    } catch (error) {
      fail(controller.signal.aborted ? "Stopped. Some of it may have been saved. To finish, send it again: nothing is added twice." : error.message);
    } finally {
      running--;
      controls.disabled = false;
      if (element.contains(document.activeElement)) focused.focus({ preventScroll: true });
    }
  }
  return { element, run, fail, clear: () => controls.disabled || fill(element) };
}
