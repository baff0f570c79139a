// A text box that offers a language's words as one types.

import { get } from "./api.js";
import { fill, h, term } from "./dom.js";

const PAUSE_MS = 60;
let boxes = 0;

/** `choose` gets the word that was picked, or whatever was typed before Enter. An `inline` list covers nothing. */
export function completion({ label, language, choose, inline = false }) {
  const id = `completions-${++boxes}`;
  let words = [];
  let active = -1;
  let controller;

  const list = h(inline ? "ul.options.inline" : "ul.options", { id, role: "listbox", "aria-label": "Matching words", hidden: true });
  const input = h("input", {
    type: "text",
    role: "combobox",
    dir: "auto",
    maxlength: 2000,
    placeholder: label,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    "aria-label": label,
    "aria-autocomplete": "list",
    "aria-controls": id,
    "aria-expanded": "false",
    oninput: suggest,
    onblur: close,
    onkeydown: press,
  });

  async function suggest() {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    input.lang = language();
    highlight(-1);
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    const asked = { lang: language(), text: input.value.trim(), k: 8 };
    const found = asked.text ? await get("complete", asked, signal).catch(() => []) : [];
    if (!signal.aborted) offer(found);
  }

  function offer(found) {
    words = found;
    const option = (word, at) => {
      const attributes = { id: `${id}-${at}`, role: "option", onclick: () => pick(word) };
      return h("li", attributes, term(word, language()));
    };
    fill(list, words.map(option));
    list.hidden = !words.length;
    list.dir = getComputedStyle(input).direction;
    input.setAttribute("aria-expanded", words.length > 0);
    highlight(-1);
  }

  function highlight(at) {
    active = at;
    [...list.children].forEach((option, own) => option.setAttribute("aria-selected", own === at));
    if (at < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `${id}-${at}`);
  }

  function close() {
    controller?.abort();
    offer([]);
  }

  function pick(word = input.value.trim()) {
    close();
    input.value = word;
    if (word) choose(word);
  }

  function press(event) {
    // An input method uses these keys to choose among its own characters.
    if (event.isComposing || event.keyCode === 229) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && words.length) highlight(((active + step + words.length + 2) % (words.length + 1)) - 1);
    else if (step) suggest();
    else if (event.key === "Enter") pick(words[active]);
    else if (event.key === "Escape" && words.length) close();
    else return;
    event.preventDefault();
  }

  // The box would otherwise lose the focus, and close the list, before a click arrives.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return { element: h("div.completion", input, list), input, submit: () => pick() };
}
