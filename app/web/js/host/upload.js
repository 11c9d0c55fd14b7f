// The host's own questions, words or objects: a file, its preview, and at last a pack.

import { download } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { explain } from "../overlays.js";
import { known, language, t } from "../text.js";
import { checkbox, mark, warnings } from "../widgets.js";
import { create } from "./key.js";

const PREVIEWED = 200;

export class Upload {
  file = null;
  preview = null;
  fault = null;
  skipped = [];
  showAnswers = false;
  #stored = new Map();

  constructor(kind) {
    this.kind = kind;
  }

  #path(packLanguage) {
    return `/v1/packs/import?${new URLSearchParams({ kind: this.kind, language: packLanguage })}`;
  }

  /** A dry run, which stores nothing. */
  async #choose(input, packLanguage) {
    const [chosen] = input.files;
    if (!chosen) return;
    const file = new File([await chosen.arrayBuffer()], chosen.name); // a copy, as the original may be edited
    input.value = ""; // so that the same file, mended, can be chosen again
    this.clear();
    this.file = file;
    try {
      const preview = await create(`${this.#path(packLanguage)}&dry_run=true`, file);
      if (this.file === file) Object.assign(this, { preview, skipped: preview.skipped });
    } catch (problem) {
      if (this.file === file) Object.assign(this, { fault: explain(problem), skipped: problem.body?.skipped ?? [] });
    }
  }

  clear() {
    Object.assign(this, { file: null, preview: null, fault: null, skipped: [] });
    this.#stored.clear();
  }

  /** The pack's id. The file is stored once, however often a session is refused. */
  async store(packLanguage) {
    const pack = this.#stored.get(packLanguage) ?? (await create(this.#path(packLanguage), this.file));
    this.#stored.set(packLanguage, pack);
    return pack.id;
  }

  draw(packLanguage) {
    const template = (format) => {
      const path = `/v1/packs/template?${new URLSearchParams({ format, language: packLanguage })}`;
      const onclick = () => download(path, null, `questions.${format}`);
      return h("button.link", { type: "button", onclick }, t("upload.template", { format: format.toUpperCase() }));
    };
    const input = h("input.unseen", { type: "file", onchange: (event) => this.#choose(event.target, packLanguage) });
    return h(
      "div.upload.stack.tight",
      h(
        "div.row",
        h("label.button", icon("upload"), t(`upload.${this.kind}`), input),
        this.kind === "questions" && !this.file && [template("xlsx"), template("csv")],
        this.file && h("strong.grow", this.file.name),
        this.file && h("button.link", { type: "button", onclick: () => this.clear() }, t("upload.remove")),
      ),
      h("div", { role: "status" }, this.#summary()),
      this.fault && h("p.fault", { role: "alert" }, this.fault),
      this.preview && warnings(this.preview),
      this.skipped.length > 0 && scrolling(t("upload.skipped", { n: this.skipped.length }), this.skipped, skippedLine),
      this.preview && this.#items(),
    );
  }

  #summary() {
    if (!this.file) return h("p.note", t(`upload.${this.kind}.hint`));
    if (this.preview) return h("p.row", mark(true), t("upload.ready", { n: this.preview[this.kind].length }));
    return !this.fault && h("p.note", t("loading"));
  }

  #items() {
    const items = this.preview[this.kind];
    if (this.kind !== "questions") {
      const line = (item) => (this.kind === "words" ? item : [item.name, ...(item.traits ?? [])].join(", "));
      return scrolling(t("upload.preview"), items, line);
    }
    // The screen may be on a projector already.
    const option = (text, right) => h("li", { class: { right } }, text, right && icon("check", t("right")));
    const question = ({ text, options, answer }) => [
      h("strong", text),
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
