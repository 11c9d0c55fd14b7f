// The host's own questions, words or objects: a file, its preview, and at last a pack.

import { address, download } from "../api.js";
import { attempt, h } from "../dom.js";
import { withFormulas } from "../formulas.js";
import { icon } from "../icons.js";
import { explain } from "../overlays.js";
import { Reading, forTheForm } from "../packs/reading.js";
import { deletePack, rememberPack } from "../packs/shelf.js";
import { known, language, t } from "../text.js";
import { checkbox } from "../widgets.js";
import { create } from "./key.js";

const PREVIEWED = 200;

export class Upload {
  file = null;
  preview = null;
  fault = null;
  skipped = [];
  showAnswers = false;
  /** It grows whenever a reading begins or ends. */
  readings = 0;
  #reading = null;
  #readAs = null;
  #stored = null;
  #onChoice;

  constructor(kind, onChoice) {
    this.kind = kind;
    this.#onChoice = onChoice;
  }

  #path(packLanguage) {
    const title = this.file.name.replace(/\.\w+$/, "").slice(0, 100).trim();
    const query = { kind: this.kind, language: packLanguage, ...(title && { title }), ...this.#reading.query };
    return `/v1/packs/import?${new URLSearchParams(query)}`;
  }

  async #choose(input, packLanguage) {
    const [chosen] = input.files;
    if (!chosen) return;
    const bytes = await chosen.arrayBuffer(); // a copy, as the original may be edited
    input.value = ""; // so that the same file, mended, can be chosen again
    this.clear();
    this.#onChoice();
    this.file = new File([bytes], chosen.name);
    this.#reading = new Reading(bytes);
    await attempt(() => this.#read(packLanguage));
  }

  /** A dry run, which stores nothing. */
  async #read(packLanguage) {
    const reading = ++this.readings;
    Object.assign(this, { preview: null, fault: null, skipped: [] });
    this.#readAs = `${packLanguage} ${language}`;
    const outcome = await create(`${this.#path(packLanguage)}&dry_run=true`, this.file).then(
      (preview) => ({ reply: preview, preview }),
      (problem) => ({ reply: problem.body ?? {}, fault: known(`reading.${problem.reason}`, problem.params) ?? explain(problem) }),
    );
    if (reading !== this.readings) return;
    this.#reading.learn(outcome.reply);
    Object.assign(this, { preview: outcome.preview, fault: outcome.fault, skipped: outcome.reply.skipped ?? [] });
    this.readings++;
  }

  clear() {
    Object.assign(this, { file: null, preview: null, fault: null, skipped: [] });
    this.readings++;
    this.#dropStored();
  }

  /** The pack's id. The file is stored once, however often a session is checked or refused. */
  async store(packLanguage) {
    const path = this.#path(packLanguage);
    if (this.#stored?.path !== path) {
      this.#dropStored();
      const stored = (this.#stored = { path });
      stored.done = create(path, this.file).then((pack) => {
        rememberPack(pack);
        return (stored.id = pack.id);
      });
      stored.done.catch(() => (stored.path = null));
    }
    return this.#stored.done;
  }

  keep() {
    if (this.#stored) this.#stored.isKept = true;
  }

  /** A pack that was stored only to be checked would crowd the earlier packs. If this fails, it stays among them. */
  #dropStored() {
    if (!this.#stored?.isKept) this.#stored?.done.then(deletePack).catch(() => {});
    this.#stored = null;
  }

  button(packLanguage) {
    const input = h("input.unseen", { type: "file", onchange: (event) => this.#choose(event.target, packLanguage) });
    return h("label.button", icon("upload"), t(`upload.${this.kind}`), input);
  }

  templates(packLanguage) {
    const template = (format) => {
      const path = `/v1/packs/template?${new URLSearchParams({ format, language: packLanguage })}`;
      const onclick = () => download(path, null, `questions.${format}`);
      return h("button.link", { type: "button", onclick }, t("upload.template", { format: format.toUpperCase() }));
    };
    return h("div.row", template("xlsx"), template("csv"));
  }

  draw(packLanguage) {
    if (!this.file) return null;
    const read = () => this.#read(packLanguage);
    if (this.#readAs !== `${packLanguage} ${language}`) attempt(read);
    return [
      this.fault && h("p.fault", { role: "alert" }, this.fault),
      this.preview?.warning_details.map((each) => h("p.warning", { lang: each.language }, forTheForm(each))),
      this.#reading.draw(read),
      !this.preview && !this.fault && h("p.note", t("loading")),
      this.skipped.length > 0 && scrolling(t("upload.skipped", { n: this.skipped.length }), this.skipped, skippedLine),
      this.preview && this.#items(),
    ];
  }

  #items() {
    const items = this.preview[this.kind];
    if (this.kind !== "questions") {
      const line = (item) => (this.kind === "words" ? item : [item.name, ...(item.traits ?? [])].join(", "));
      return scrolling(t("upload.preview"), items, line);
    }
    // The screen may be on a projector already.
    const option = (text, right) => h("li", { class: { right } }, withFormulas(text), right && icon("check", t("right")));
    const question = ({ text, options, answer, image, image_alt }) => [
      h("strong", withFormulas(text)),
      image && h("img", { src: address(image), alt: image_alt ?? "", loading: "lazy" }),
      h("ul.choices", options.map((each, index) => option(each, this.showAnswers && index === answer))),
    ];
    return [
      scrolling(t("upload.preview"), items, question),
      checkbox(t("upload.show_answers"), this.showAnswers, (on) => (this.showAnswers = on)),
    ];
  }
}

/** The server's reason is the more exact, and is in English. */
function skippedLine({ line, reason, code }) {
  return [h("strong", t("upload.line", { line })), " ", (language !== "en" && known(`skipped.${code}`)) || reason];
}

function scrolling(title, items, draw) {
  const rest = items.length - PREVIEWED;
  return [
    h("h3", title),
    h(
      "ol.preview",
      { tabindex: 0, "aria-label": title },
      items.slice(0, PREVIEWED).map((item) => h("li", draw(item))),
      rest > 0 && h("li", t("and_more", { n: rest })),
    ),
  ];
}
