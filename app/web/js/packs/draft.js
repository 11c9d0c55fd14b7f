// A pack of questions as it is being edited: the version that was read, and the changes that were typed over it.
// Only the changes are kept in the tab, so they survive a refresh and can be laid over a newer version.

import { client } from "../api.js";
import { create } from "../host/key.js";
import { tabStorage } from "../places.js";
import { t } from "../text.js";
import { forgetPack, isGone, readPack, rememberPack, tokenFor } from "./shelf.js";

/** @import { Pack, Question } from "parlour-client" */

/**
 * @typedef {object} Typed A question as its form holds it.
 * @property {string} text
 * @property {string[]} options
 * @property {number | null} answer
 * @property {boolean} keep_order
 * @property {string} explanation
 * @property {string | null} image
 * @property {string} image_alt
 * @property {string[]} tags
 */

/**
 * @typedef {object} Change
 * @property {Typed | null} typed Null where the question was removed.
 * @property {string} [from] The question as it was read, for telling whether someone else has changed it since.
 */

/** A question that cannot be stored as it is. */
export class Flaw extends Error {
  /**
   * @param {string} key The question's.
   * @param {string} message
   */
  constructor(key, message) {
    super(message);
    this.key = key;
  }
}

/**
 * @param {Partial<Question>} question
 * @returns {Typed}
 */
function typedFrom({ text = "", options = ["", "", "", ""], answer = null, keep_order = false, ...more }) {
  const { explanation, image, image_alt, tags } = more;
  const optional = { explanation: explanation ?? "", image: image ?? null, image_alt: image_alt ?? "", tags: tags ?? [] };
  return { text, options, answer, keep_order, ...optional };
}

/**
 * Empty options are left out.
 * @param {Typed} typed
 */
function questionFrom({ text, options, answer, keep_order, explanation, image, image_alt, tags }) {
  const filled = [...options.keys()].filter((index) => options[index].trim());
  return {
    text: text.trim(),
    options: filled.map((index) => options[index].trim()),
    answer: filled.indexOf(answer),
    keep_order,
    explanation: explanation.trim(),
    image,
    image_alt: image ? image_alt.trim() : "",
    tags: tags.map((tag) => tag.trim()).filter(Boolean),
  };
}

/** @param {Typed} typed */
const fingerprint = (typed) => JSON.stringify(questionFrom(typed));

const BLANK = fingerprint(typedFrom({}));
const newKey = () => `new ${Math.random()}`; // no question's id holds a space

/** @param {ReturnType<typeof questionFrom>} question */
function flawIn({ text, options, answer }) {
  if (!text) return t("editor.no_text");
  if (options.length < 2) return t("editor.few_options");
  if (answer < 0) return t("editor.no_answer");
  return options.filter((each) => each === options[answer]).length > 1 ? t("editor.answer_twice") : null;
}

export class Draft {
  /** @type {Pack | null} Null for a pack that has not been stored. */
  pack = null;
  /** What the writer must be told of how the draft came to be as it is. */
  notice = "";
  #language;
  /** @type {Map<string, Typed>} */
  #read = new Map();
  /** @type {Map<string, Change>} */
  #changes = new Map();
  /** @type {string | null} */
  #title = null;
  #storageKey;

  /**
   * @param {Pack | null} pack
   * @param {string} language For a new pack.
   */
  constructor(pack, language) {
    this.#language = pack?.language ?? language;
    this.#storageKey = `draft.${pack?.id ?? "new"}`;
    const kept = tabStorage.get(this.#storageKey);
    if (kept) [this.#title, this.#changes] = [kept.title, new Map(kept.changes)];
    const clashes = this.#layOver(pack);
    if (this.isChanged) this.notice = [t("editor.restored"), clashes].join(" ");
  }

  get isChanged() {
    return this.#title !== null || [...this.#changes.values()].some(({ typed }) => !typed || fingerprint(typed) !== BLANK);
  }

  get title() {
    return this.#title ?? this.pack?.title ?? "";
  }

  set title(title) {
    this.#title = title;
    this.#keep();
  }

  /** The keys of its questions, in order. */
  get keys() {
    return [...new Set([...this.#read.keys(), ...this.#changes.keys()])].filter((key) => this.question(key));
  }

  /** @param {string} key */
  question(key) {
    return this.#changes.has(key) ? this.#changes.get(key).typed : this.#read.get(key);
  }

  /**
   * @param {string} key
   * @param {Partial<Typed> | null} fields Null removes the question.
   */
  change(key, fields) {
    const read = this.#read.get(key);
    this.#changes.set(key, { from: read && fingerprint(read), typed: fields && { ...this.question(key), ...fields } });
    if (!fields && !read) this.#changes.delete(key);
    this.#keep();
  }

  /** Add an empty question, and give its key. */
  add() {
    const key = newKey();
    this.change(key, typedFrom({}));
    return key;
  }

  discard() {
    [this.#title, this.#changes, this.notice] = [null, new Map(), ""];
    tabStorage.set(this.#storageKey, null);
  }

  /**
   * Store it, or throw a `Flaw`. Where the pack has changed meanwhile, nothing is stored and `notice` says why.
   * @param {{asNew?: boolean}} [how]
   * @returns {Promise<Pack | null>}
   */
  async save({ asNew = false } = {}) {
    const keys = this.keys.filter((key) => fingerprint(this.question(key)) !== BLANK);
    if (keys.length === 0) throw new Flaw(this.keys[0] ?? this.add(), t("editor.no_text"));
    const questions = keys.map((key) => {
      const question = questionFrom(this.question(key));
      if (flawIn(question)) throw new Flaw(key, flawIn(question));
      return { ...question, id: this.#read.has(key) && !asNew ? key : null };
    });
    const isEdit = this.pack && !asNew;
    const content = { kind: /** @type {const} */ ("questions"), title: this.title, language: this.#language, questions };
    try {
      const pack = await (isEdit
        ? client.updatePack({ ...this.pack, ...content }, tokenFor(this.pack.id))
        : create("/v1/packs", content));
      rememberPack(pack);
      this.discard();
      return pack;
    } catch (problem) {
      const [, place] = /^questions\.(\d+)/.exec(problem.errors?.[0]?.field) ?? [];
      if (place) throw new Flaw(keys[Number(place)], problem.errors[0].message);
      if (problem.code === "version_conflict") {
        this.notice = [t("editor.overtaken"), this.#layOver(await readPack(this.pack.id))].join(" ");
      } else if (isEdit && isGone(problem)) this.#becomeNew();
      else throw problem;
      return null;
    }
  }

  /**
   * Take this version as the one that was read. A question that both sides changed is kept twice, and one that was
   * removed here but changed there stays.
   * @param {Pack | null} pack
   * @returns {string} What to say of such clashes.
   */
  #layOver(pack) {
    this.pack = pack;
    this.#read = new Map(pack?.questions.map((each) => [each.id, typedFrom(each)]));
    const theirs = new Map([...this.#read].map(([key, typed]) => [key, fingerprint(typed)]));
    const stored = new Set(theirs.values());
    let clashes = 0;
    for (const [key, { from, typed }] of [...this.#changes]) {
      if (from && theirs.get(key) === from) continue;
      // A question that is there already was stored by a save whose reply was lost.
      const isOwn = typed && fingerprint(typed) !== from && !stored.has(fingerprint(typed));
      if (!isOwn || theirs.has(key)) this.#changes.delete(key);
      if (isOwn && theirs.has(key)) {
        this.#changes.set(newKey(), { typed });
        clashes += 1;
      }
    }
    this.#keep();
    return clashes > 0 ? t("editor.clashes", { n: clashes }) : "";
  }

  /** The pack was deleted meanwhile, so all that was read of it joins the draft of a new pack, which a refresh keeps. */
  #becomeNew() {
    forgetPack(this.pack.id);
    tabStorage.set(this.#storageKey, null);
    this.#storageKey = "draft.new";
    const all = this.keys.map((key) => [key, { typed: this.question(key) }]);
    this.#changes = new Map([...all, ...(tabStorage.get(this.#storageKey)?.changes ?? [])]);
    [this.#title, this.pack, this.#read, this.notice] = [this.title, null, new Map(), t("editor.deleted")];
    this.#keep();
  }

  #keep() {
    tabStorage.set(this.#storageKey, { title: this.#title, changes: [...this.#changes] });
  }
}
