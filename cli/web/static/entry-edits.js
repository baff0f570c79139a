// The dialogs that change an entry. Each resolves with the word to show next, or null once it is gone.

import { get } from "./api.js";
import { counted, field, fill, h, term } from "./dom.js";
import { editDialog } from "./edit-dialog.js";
import { thumbnail } from "./pictures.js";
import { languageName, select } from "./site.js";
import { toast } from "./states.js";
import { partOfSpeechBox, senseTitle, textBox } from "./words.js";

const PICTURES_SHOWN = 8;
const DANGER = { danger: true };

export async function rename({ word, lang }) {
  const input = textBox({ required: true, lang, value: word });
  const content = [field("Spelling", input), h("p.quiet", "Its pictures, senses and translations stay with it.")];
  const renamed = await editDialog(`Rename “${word}”`, content, "Rename", (send) => send("entries/rename", { word, lang, new: input.value }));
  if (renamed) toast(`“${word}” is now “${renamed.word}”.`);
  return renamed?.word ?? word;
}

export async function editSense({ word, lang }, sense) {
  const [part, label] = [partOfSpeechBox(sense.part_of_speech), textBox({ value: sense.label, placeholder: "Such as “of a river”" })];
  const save = (send) => send("entries/sense", { word, lang, sense: sense.id, part_of_speech: part.input.value, label: label.value });
  await editDialog(`Sense ${sense.number} of “${word}”`, [field("Part of speech", part.input), part.list, field("Label", label)], "Save", save);
  return word;
}

export async function movePicture({ word, lang, senses }, own, content_hash) {
  const others = senses.filter((each) => each !== own).map((each) => [each.id, senseTitle(each)]);
  const to = select([...others, ["", "A new sense"]]);
  const move = async (send) => {
    const sense = to.value || (await send("entries", { word, lang, new_sense: true })).sense;
    return send("entries/move-picture", { word, lang, content_hash, sense });
  };
  const content = [h("div.enlarged", thumbnail(lang, word, content_hash)), field("Move it to", to)];
  if (await editDialog("Move the picture", content, "Move", move)) toast("The picture has been moved.");
  return word;
}

export async function removePicture({ word, lang }, content_hash) {
  const content = [h("div.enlarged", thumbnail(lang, word, content_hash)), h("p", "The word stays. Your own file is not touched.")];
  const act = (send) => send("entries/remove-picture", { word, lang, content_hash });
  if (await editDialog("Remove this picture?", content, "Remove", act, DANGER)) toast("The picture has been removed.");
  return word;
}

/** The word, or one `sense` of it. Nothing goes that was not shown. */
export async function remove({ word, lang }, sense) {
  const asked = { word, lang, sense: sense?.id };
  const what = sense ? `sense ${sense.number} of “${word}”` : `“${word}”`;
  const content = h("div.form");
  let confirmed;
  const show = async () => {
    const { plan, digest } = await get("entries/removal", asked);
    confirmed = digest;
    fill(content, going(plan));
  };
  const act = (send) =>
    send("entries/removal", { ...asked, confirmed }).catch(async (error) => {
      if (error.code === "unknown_word") return true;
      if (error.code === "changed") await show();
      throw error;
    });
  try {
    await show();
  } catch (error) {
    toast(error.message, { failed: true });
    return word;
  }
  if (!(await editDialog(`Remove ${what}?`, content, "Remove", act, DANGER))) return word;
  toast(`Removed ${what}.`);
  return sense ? word : null;
}

function going({ lang, word, senses, pictures, decisions, accepted }) {
  const losses = [
    senses.length > 1 && `${senses.length} senses`,
    pictures.length > 0 && counted(pictures.length, "picture"),
    accepted.map(([to, other]) => h("li", `the accepted ${languageName(to)} translation “`, term(other, to), "”")),
    decisions.length > 0 && counted(decisions.length, "review decision"),
  ].flat().filter(Boolean);
  return [
    h("p", "This cannot be undone.", losses.length > 0 && " These go with it:"),
    h("ul.losses", losses.map((loss) => (loss instanceof Node ? loss : h("li", loss)))),
    h("div.strip", pictures.slice(0, PICTURES_SHOWN).map((each) => thumbnail(lang, word, each))),
  ];
}
