// Naming a language, and choosing the model of a new index.

import { get, requestId } from "./api.js";
import { field, fill, h } from "./dom.js";
import { editDialog } from "./edit-dialog.js";
import { change } from "./sending.js";
import { go, languageName, refreshSite, remember, site } from "./site.js";
import { task } from "./task.js";

const PAUSE_MS = 150;
const NAME = { type: "text", dir: "auto", required: true, maxlength: 64, autocomplete: "off", spellcheck: "false" };
const MODELS = [
  ["accurate", "Accurate (recommended)", "Half as many wrong suggestions. A download of 1.5 GB, and about a minute for a few hundred photographs."],
  ["default", "Quick", "For many thousands of photographs, or a slow connection. A download of 0.6 GB."],
];

const choice = (name, value, checked, title, detail) =>
  h("label.choice", h("input", { type: "radio", name, value, checked, required: true }), h("strong", title), h("span.quiet", detail));

export function languageForm() {
  let timer;
  let offered = { name: "", found: [] };
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => offer().catch(() => {}), PAUSE_MS);
  };
  const input = h("input", { ...NAME, placeholder: "Such as Scottish Gaelic, or gd", oninput });
  const [title, languages] = [h("h1"), h("fieldset.choices-of")];
  const models = h(
    "fieldset.choices-of",
    h("legend.label", "The model that looks at your photographs"),
    MODELS.map(([value, ...text], at) => choice("model", value, at === 0, ...text)),
    h("p.quiet", "It is downloaded once, and cannot be changed later. Your photographs are not sent to anyone else."),
  );
  const controls = h("fieldset", field("Your language’s name or code", input), languages, models, h("button.primary", "Start"));
  const work = task(controls);
  const form = h("form.card.form", { onsubmit }, controls, work.element);

  /** Whether the choices on show were already those for what is typed. */
  async function offer() {
    const name = input.value.trim();
    if (name === offered.name) return true;
    const found = name ? await get("language-choices", { name }) : [];
    if (name !== input.value.trim() || name === offered.name) return false;
    offered = { name, found };
    fill(languages, name && [
      h("legend.label", "Which is it?"),
      found.map((each) => choice("lang", each.lang, found.length === 1, each.name, `Its code is ${each.lang}.`)),
      choice("lang", "", !found.length, h("bdi", name), `A language that has no code${found.length ? ", or another of that name" : " under this name"}.`),
    ]);
    return false;
  }

  async function onsubmit(event) {
    event.preventDefault();
    // Many languages share a name, so none is taken before it has been shown.
    if (!(await offer().catch((error) => work.fail(error.message))) || !offered.name) return;
    const { lang, model } = Object.fromEntries(new FormData(form));
    const name = lang in site.names ? languageName(lang) : (offered.found.find((each) => each.lang === lang) ?? offered).name;
    const named = await work.run(async (job) => {
      job.show(site.started ? "Saving…" : "Getting the model ready. If it must be downloaded, this takes some minutes…");
      const reply = await change(job, "languages", { name, lang: lang || null, model, request_id: requestId() });
      await refreshSite();
      return reply;
    });
    if (!named) return;
    input.value = "";
    offer();
    remember({ from: named.lang });
    if (form.isConnected) go("/add", { lang: named.lang }, { replace: true });
  }

  return {
    element: h("div.starting", h("header.title.compact", title), form),
    show() {
      fill(title, site.started ? "Add a language" : "Start a dictionary");
      models.hidden = site.started;
      input.focus();
    },
  };
}

export async function renameLanguage(lang) {
  const input = h("input", { ...NAME, value: languageName(lang) });
  const renamed = await editDialog("Rename the language", field("Name", input), "Rename", (send) => send("languages", { lang, name: input.value }));
  if (!renamed) return;
  site.names[lang] = renamed.name;
  go("/add", { lang }, { replace: true });
}
