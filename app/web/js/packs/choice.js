// Which pack the host plays with: the built-in one, a file, an earlier pack, or questions that they write.

import { h } from "../dom.js";
import { heldKey } from "../host/key.js";
import { Upload } from "../host/upload.js";
import { icon } from "../icons.js";
import { Mistake } from "../overlays.js";
import { t } from "../text.js";
import { openEditor } from "./editor.js";
import { choosePack } from "./library.js";
import { packHere } from "./shelf.js";

export class PackChoice {
  /** Whether the host has chosen or edited anything. */
  #isTouched = false;
  /** @type {{id: string, title?: string, size?: number} | null} */
  #pack;
  #choices = 0;
  #upload;

  /**
   * @param {string} kind
   * @param {string | null} [id] The pack that is in use.
   */
  constructor(kind, id = null) {
    this.kind = kind;
    this.#pack = id ? (packHere(id) ?? { id }) : null;
    this.#upload = new Upload(kind, () => this.#choose(null));
  }

  get isTouched() {
    return this.#isTouched;
  }

  /** Whether it is anything but the built-in pack. */
  get isOwn() {
    return Boolean(this.#pack ?? this.#upload.file);
  }

  /** Whether a file is being read, or cannot be used. */
  get isUnsettled() {
    return Boolean(this.#upload.file) && !this.#upload.preview;
  }

  /** How many items it has, where that is known. */
  get size() {
    return this.#pack?.size ?? this.#upload.preview?.size;
  }

  /** It differs, as JSON, whenever the pack may. */
  get version() {
    return [this.#choices, this.#upload.readings];
  }

  /**
   * The pack's id, or null for the built-in one. A file is stored first.
   * @param {string} language
   * @returns {Promise<string | null>}
   */
  async id(language) {
    if (!this.#upload.file) return this.#pack?.id ?? null;
    if (this.#upload.fault) throw new Mistake(t("upload.unusable"));
    return this.#upload.store(language);
  }

  /** Say that it has been played with, so that a stored file stays among the earlier packs. */
  keep() {
    this.#upload.keep();
  }

  /**
   * @param {string} language
   * @param {{without?: string, verdict?: unknown}} more What to say while nothing is chosen, and of what is.
   */
  draw(language, { without = t(`upload.${this.kind}.hint`), verdict }) {
    const button = (sign, label, onclick) => h("button", { key: sign, type: "button", onclick }, icon(sign), label);
    const use = (pack) => pack && this.#use(pack);
    const edit = async () => {
      const id = await this.id(language);
      this.keep();
      use(await openEditor({ id, language }));
    };
    const browse = async () => {
      this.keep(); // a stored file is listed there, and may be chosen or edited
      use(await choosePack(this.kind));
      this.#pack &&= packHere(this.#pack.id) ?? this.#pack;
      this.#choices += 1;
    };
    const [pack, { file }, isQuiz] = [this.#pack, this.#upload, this.kind === "questions"];
    const canEdit = isQuiz && (pack ? packHere(pack.id) || heldKey() : this.#upload.preview);
    return h(
      "div.upload.stack.tight",
      h(
        "div.row",
        this.#upload.button(language),
        isQuiz && button("pencil", t("packs.write"), async () => use(await openEditor({ language }))),
        button("menu", t("packs.earlier"), browse),
      ),
      this.isOwn
        ? h(
            "div.row",
            h(
              "p.grow",
              { role: "status" },
              h("strong", h("bdi", file?.name ?? pack.title ?? t("packs.in_use"))),
              this.size && ` · ${t(`packs.size.${this.kind}`, { n: this.size })}`,
            ),
            canEdit && h("button.link", { type: "button", onclick: edit }, t("packs.edit")),
            h("button.link", { type: "button", onclick: () => this.#use(null) }, t("upload.remove")),
          )
        : [h("p.note", without), isQuiz && this.#upload.templates(language)],
      verdict,
      this.#upload.draw(language),
    );
  }

  #use(pack) {
    this.#upload.clear();
    this.#choose(pack);
  }

  #choose(pack) {
    [this.#pack, this.#isTouched] = [pack, true];
    this.#choices += 1;
  }
}
