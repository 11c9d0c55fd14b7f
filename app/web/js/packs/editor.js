// The dialog in which a pack of questions is written or edited: its list, and the form of one question.

import { h, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { Mistake, confirmed, explain, openDialog } from "../overlays.js";
import { t } from "../text.js";
import { dots, field } from "../widgets.js";
import { Draft, Flaw } from "./draft.js";
import { questionFields, questionPreview } from "./question-form.js";
import { forgetPack, isGone, readPack } from "./shelf.js";

/** @import { Pack } from "parlour-client" */

const MOST_LISTED = 100;
const PREVIEW_AFTER_MS = 400; // formulas are converted by the server, so not at every key

class Editor {
  #draft;
  #key;
  #previewed;
  #previewTimer;
  #search = "";
  #fault = "";
  #busy = 0;
  #isSaving = false;
  #wantsFocus = false;

  /** @param {Draft} draft */
  constructor(draft) {
    this.#draft = draft;
    this.#showFirst();
  }

  /** @param {(pack?: Pack) => void} close */
  draw(close) {
    const draft = this.#draft;
    const title = { value: draft.title, required: true, pattern: ".*\\S.*", maxlength: 200, autocomplete: "off" };
    const onsubmit = (event) => {
      event.preventDefault();
      return this.#save(event.submitter?.value === "copy", close);
    };
    // What was typed while a save is on its way would not be in it.
    const onbeforeinput = this.#isSaving ? (event) => event.preventDefault() : null;
    return h(
      "form.editor",
      { onsubmit, onbeforeinput },
      h(
        "div.stack.tight",
        field(t("editor.title"), h("input", { ...title, oninput: (event) => (draft.title = event.target.value) })),
        h("p.note", t("editor.secret")),
        this.#list(),
        h("button", { type: "button", onclick: () => this.#add() }, icon("plus"), t("editor.add")),
      ),
      this.#question(),
      questionPreview(this.#previewed),
      h(
        "div.editor-foot.stack.tight",
        h("div", { role: "alert" }, this.#fault ? h("p.fault", this.#fault) : draft.notice && h("p.warning", draft.notice)),
        h(
          "div.row",
          h("button.primary", t("save"), this.#busy > 0 && dots()),
          draft.pack && h("button.small", { value: "copy" }, t("editor.save_copy")),
          draft.isChanged && h("button.link", { type: "button", onclick: () => this.#discard() }, t("editor.discard")),
        ),
      ),
    );
  }

  #list() {
    const draft = this.#draft;
    const all = draft.keys.map((key, index) => ({ key, number: index + 1, ...draft.question(key) }));
    const sought = this.#search.trim().toLowerCase();
    const found = all.filter(({ text, tags }) => `${text} ${tags}`.toLowerCase().includes(sought));
    const first = Math.max(0, found.findIndex(({ key }) => key === this.#key) - MOST_LISTED / 2);
    const listed = found.length > MOST_LISTED ? found.slice(first, first + MOST_LISTED) : found;
    const line = ({ key, number, text }) => {
      const props = { type: "button", "aria-current": key === this.#key, onclick: () => this.#show(key) };
      return h("li", { key }, h("button", props, h("strong", number), h("bdi", text.trim() || t("editor.empty"))));
    };
    const search = { type: "search", value: this.#search, oninput: (event) => (this.#search = event.target.value), onkeydown: stayOnEnter };
    return [
      h("h3", t("packs.size.questions", { n: all.length })),
      (all.length > 10 || sought) && field(t("editor.search"), h("input", search)),
      h("ol.question-list", listed.map(line)),
      found.length > listed.length && h("p.note", t("and_more", { n: found.length - listed.length })),
    ];
  }

  #question() {
    const [draft, key] = [this.#draft, this.#key];
    const mounted = (element) => {
      const line = element.closest(".editor").querySelector("[aria-current=true]");
      line?.closest("ol").scrollTo(0, line.offsetTop - line.offsetHeight);
      if (this.#wantsFocus) element.querySelector("textarea").focus();
    };
    return h(
      "section.question-form.stack.tight",
      { key, mounted, onkeydown: stayOnEnter },
      h(
        "div.row.spread",
        h("h3", t("editor.number", { n: draft.keys.indexOf(key) + 1 })),
        h("button.link", { type: "button", onclick: () => this.#remove() }, t("editor.remove")),
      ),
      questionFields(draft.question(key), (fields) => this.#change(key, fields), this.#whileBusy),
    );
  }

  /** @param {string} key */
  #show(key, withFocus = true) {
    [this.#key, this.#previewed, this.#wantsFocus] = [key, this.#draft.question(key), withFocus];
  }

  #showFirst() {
    this.#show(this.#draft.keys[0] ?? this.#draft.add(), false);
  }

  #add() {
    this.#search = "";
    this.#show(this.#draft.add());
  }

  #change(key, fields) {
    if (!this.#draft.question(key)) return; // it was removed while its picture was on its way
    this.#draft.change(key, fields);
    [this.#fault, this.#draft.notice] = ["", ""];
    clearTimeout(this.#previewTimer);
    this.#previewTimer = setTimeout(() => {
      this.#previewed = this.#draft.question(this.#key);
      redraw();
    }, PREVIEW_AFTER_MS);
  }

  async #remove() {
    const [draft, key] = [this.#draft, this.#key];
    const { text } = draft.question(key);
    if (text.trim() && !(await confirmed(t("editor.remove"), text))) return;
    const place = draft.keys.indexOf(key);
    draft.change(key, null);
    this.#fault = "";
    this.#show(draft.keys[place] ?? draft.keys.at(-1) ?? draft.add());
  }

  async #discard() {
    if (!(await confirmed(t("editor.discard"), t("editor.discard.sure")))) return;
    this.#draft.discard();
    this.#fault = "";
    this.#showFirst();
  }

  /** @param {() => Promise<unknown>} work */
  #whileBusy = async (work) => {
    this.#busy += 1;
    this.#fault = "";
    try {
      await work();
    } catch (error) {
      if (error instanceof Flaw) this.#show(error.key);
      const number = error instanceof Flaw && t("editor.number", { n: this.#draft.keys.indexOf(error.key) + 1 });
      this.#fault = number ? `${number}: ${error.message}` : explain(error);
    } finally {
      this.#busy -= 1;
    }
  };

  async #save(asNew, close) {
    if (this.#busy > 0) return;
    await this.#whileBusy(async () => {
      this.#isSaving = true;
      const pack = await this.#draft.save({ asNew }).finally(() => (this.#isSaving = false));
      if (!this.#draft.question(this.#key)) this.#showFirst();
      else this.#show(this.#key, false);
      if (pack) close(pack);
    });
  }
}

/** Enter in a one-line box would save the whole pack and close it. */
function stayOnEnter(event) {
  if (event.key === "Enter" && event.target.matches("input:not([type=file])")) event.preventDefault();
}

/** @param {string} id */
async function readToEdit(id) {
  try {
    return await readPack(id);
  } catch (problem) {
    if (!isGone(problem)) throw problem;
    forgetPack(id);
    throw new Mistake(t("packs.gone"));
  }
}

/**
 * Edit a pack or, without an `id`, write a new one. Closing the dialog keeps what was typed, for as long as the tab.
 * @param {{id?: string, language: string}} wanted
 * @returns {Promise<Pack | undefined>} The pack, if it was saved.
 */
export async function openEditor({ id, language }) {
  const editor = new Editor(new Draft(id ? await readToEdit(id) : null, language));
  return openDialog(id ? t("editor.edit") : t("packs.write"), (close) => editor.draw(close));
}
