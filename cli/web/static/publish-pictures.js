// How good a language's pictures are, and removing the bad ones.

import * as api from "./api.js";
import { button, counted, dialog, h, meter, number, term } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { languageName } from "./site.js";
import { toast, working } from "./states.js";

const PICTURES_IN_VIEW = 60;

export function pictureQuality(lang, { table, removable }, changed) {
  const row = ({ bucket, words, judged, share_good }) =>
    h(
      "tr",
      h("th", { scope: "row" }, bucket === "all" ? "All" : bucket.replace("-", "–")),
      h("td", number(words)),
      h("td", number(judged)),
      h("td", share_good == null ? "–" : h("span.rating", meter(share_good), `${Math.round(100 * share_good)}%`)),
    );
  const headings = ["Concreteness", "Words", "Judged", "Good"].map((name) => h("th", { scope: "col" }, name));
  const remove = working(".no", () => prune(lang).finally(changed), `Remove ${counted(removable, "bad picture")}…`);
  return [
    h("h2.label", { tabindex: -1 }, `Quality of the ${languageName(lang)} pictures`),
    h("div.card", h("table", h("thead", h("tr", headings)), h("tbody", table.map(row))), removable > 0 && h("div.actions", remove)),
  ];
}

/** Others go on reviewing, so the plan is made when it is asked about, and only it is carried out. */
async function prune(lang) {
  const plan = await api.get("prune", { lang });
  const { pictures, words_going } = plan;
  if (!pictures.length) return toast("No picture is marked bad any more.");
  if (!(await dialog("Remove pictures", (close) => question(plan, close)))) return;
  const { images, words } = await api.post("prune", { lang, pictures, words_going });
  const spared = pictures.length - images;
  const rest = spared > 0 ? ` Another ${counted(spared, "picture")} had gone already, or stayed since a verdict had changed.` : "";
  toast(`Removed ${counted(images, "picture")}${words ? ` and ${counted(words, "word")}` : ""}.${rest}`);
}

function question({ lang, pictures, words_going, words_kept }, close) {
  const named = (style, lead, words) => words.length > 0 && h(style, lead, words.map((word, at) => [at > 0 && ", ", h("strong", term(word, lang))]), ".");
  const tile = ({ word, content_hash }) => h("li", thumbnail(lang, word, content_hash), h("small", term(word, lang)));
  const unseen = pictures.length - PICTURES_IN_VIEW;
  return [
    h("h2", `Remove ${counted(pictures.length, "bad picture")}?`),
    h("ul.doomed", { tabindex: 0, "aria-label": "The pictures" }, pictures.slice(0, PICTURES_IN_VIEW).map(tile), unseen > 0 && h("li", `and ${number(unseen)} more`)),
    named("p.going", "These words go too, having no other picture and no accepted translation: ", words_going),
    named("p.kept", "These words stay, without pictures: ", words_kept),
    h("p", words_going.length ? "" : "No word goes. ", "This cannot be undone."),
    h("div.actions", button("", () => close(false), "Keep them"), button(".danger", () => close(true), "Remove")),
  ];
}
