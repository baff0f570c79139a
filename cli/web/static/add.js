// Adding words. The forms last for as long as the page, so a look at another section loses nothing.

import { folderForm } from "./add-folder.js";
import { languageForm, renameLanguage } from "./add-language.js";
import { wordForm } from "./add-word.js";
import { button, field, fill, h } from "./dom.js";
import { droppedFolder } from "./files.js";
import { entitle, go, languageName, languageSelect, remember, site } from "./site.js";
import { toast } from "./states.js";

let forms;

/** Files that were dropped or pasted. */
export function take(transfer) {
  if (!forms?.word.element.isConnected) return toast("First say which language the words are in.");
  const folder = droppedFolder(transfer);
  if (folder) forms.folder.take(folder);
  else forms.word.take([...transfer.files]);
}

export function mount(main) {
  const outcome = forms?.outcome ?? h("div.outcome");
  forms ??= { outcome, language: languageForm(), word: wordForm(outcome), folder: folderForm(outcome) };

  return ({ lang: asked, word, sense, language }) => {
    const codes = Object.keys(site.names);
    if (language || !codes.length) {
      entitle(codes.length ? "Add a language" : "Start a dictionary");
      fill(main, forms.language.element);
      return forms.language.show();
    }
    const lang = [asked, localStorage.getItem("from"), ...codes.filter((code) => code !== "en"), "en"].find((code) => codes.includes(code));
    const picker = languageSelect(() => {
      remember({ from: picker.value });
      go("/add", { lang: picker.value });
      main.querySelector("select").focus();
    }, codes);
    picker.value = lang;
    const rename = button("", () => renameLanguage(lang), "Rename", h("span.hidden", " the language"));
    const another = h("a.button", { href: "/add?language=new" }, "New", h("span.hidden", " language"));
    entitle(`Add ${languageName(lang)} words`);
    fill(
      main,
      h("header.title.split.compact", h("h1", "Add words"), h("div.language", field("Language", picker), rename, another)),
      h("div.adding", forms.word.element, outcome, forms.folder.element),
    );
    forms.folder.set(lang);
    forms.word.set(lang, word, sense);
  };
}
