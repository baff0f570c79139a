// What the parts of the Publish page share.

import { button } from "./dom.js";
import { toast } from "./states.js";

/** A button that waits for its work, and says why if that fails. */
export function working(spec, work, ...label) {
  const element = button(spec, async () => {
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    await work().catch((error) => toast(error.message, { failed: true }));
    element.removeAttribute("aria-busy");
  }, label);
  return element;
}
