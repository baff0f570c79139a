// The dictionary's title, language name, authors, alphabet and paper size.

import * as api from "./api.js";
import { field, fill, h } from "./dom.js";
import { draftOf } from "./review-storage.js";
import { languageName, select } from "./site.js";

/** Only fields that were changed here are sent, so two people's changes do not undo each other. */
export function bookForm(pair, renamed) {
  const draft = draftOf(pair.from, pair.to);
  const text = (name, placeholder) => h("input", { name, placeholder, type: "text", dir: "auto", maxlength: 2000 });
  const inputs = {
    title: text("title", `${languageName(pair.from)}–${languageName(pair.to)}`),
    language_name: text("language_name", languageName(pair.from)),
    authors: text("authors"),
    alphabet: Object.assign(text("alphabet", "Such as: a b ɓ ch d e ɛ"), { lang: pair.from, spellcheck: false, autocapitalize: "none" }),
    paper: select([["a4", "A4"], ["letter", "Letter"]]),
  };
  const status = h("p.quiet", { role: "status" });
  let saving = Promise.resolve();

  function show(settings) {
    for (const [name, input] of Object.entries(inputs)) {
      const value = draft.read()?.[name] ?? settings[name];
      if (input.value !== value) input.value = value;
    }
    inputs.title.placeholder = `${settings.language_name || languageName(pair.from)}–${languageName(pair.to)}`;
  }

  /** A field at a time, so that one which is refused holds up no other. */
  async function sendChanges() {
    const changes = Object.entries(draft.read() ?? {});
    let problem;
    for (const [name, value] of changes) {
      try {
        const settings = await api.post("book", { ...pair, [name]: value });
        const { [name]: typed, ...rest } = draft.read() ?? {};
        if (typed === value) draft.keep(Object.keys(rest).length ? rest : null);
        inputs[name].removeAttribute("aria-invalid");
        show(settings);
        if (name === "language_name") renamed();
      } catch (error) {
        if (error.code === "bad_request") inputs[name].setAttribute("aria-invalid", "true");
        problem = error;
      }
    }
    if (changes.length) fill(status, problem ? h("span.problem", `Not saved: ${problem.message}`) : "Saved.");
    if (problem) throw problem;
  }

  const saved = () => (saving = saving.catch(() => {}).then(sendChanges));
  const save = () => saved().catch(() => {});
  for (const [name, input] of Object.entries(inputs)) {
    input.addEventListener("input", () => (draft.keep({ ...draft.read(), [name]: input.value }), fill(status)));
    input.addEventListener("change", save);
  }

  const labels = { title: "Title", language_name: "Name of the language", authors: "Authors", alphabet: "Alphabet, in order, with spaces between", paper: "Paper" };
  const fields = Object.entries(inputs).map(([name, input]) => field(labels[name], input));
  return {
    element: h("section.book", { "aria-label": "About the book" }, h("div.card.row", fields), status),
    /** Resolves when what has been typed is stored. */
    saved,
    async load(signal) {
      show(await api.get("book", pair, signal));
      save();
    },
  };
}
