// How a file is read: the host may name its encoding, and what each of its columns holds.

import { h } from "../dom.js";
import { known, t } from "../text.js";
import { field, select } from "../widgets.js";

/** @typedef {{index: number, header: string, samples: string[], role: string}} Column */

const ROLES = ["skip", "question", "option", "answer", "wrong", "explanation", "tags", "image", "type"];
const ENCODINGS = ["UTF-8", "UTF-16", "Windows-1252", "Windows-1250", "Windows-1251", "Windows-1253", "ISO-8859-2", "ISO-8859-16", "Macintosh", "CP850", "CP852"];
const DOUBTS = ["encoding_guessed", "header_assumed", "column_unread"];

/**
 * The server's sentence, unless that tells a programmer what to send.
 * @param {{reason: string, params: object, detail: string}} said
 */
export const forTheForm = ({ reason, params, detail }) => known(`reading.${reason}`, params) ?? detail;

export class Reading {
  /** @type {Column[]} */
  #columns = [];
  #encoding = "";
  #rolesChosen = false;
  #isInDoubt = false;
  #isText;

  /** @param {ArrayBuffer} bytes The file's. A workbook or a Word file is a zip, which records its own encoding. */
  constructor(bytes) {
    this.#isText = new TextDecoder().decode(bytes.slice(0, 4)) !== "PK\x03\x04";
  }

  /** The import's parameters. */
  get query() {
    return {
      ...(this.#encoding && { encoding: this.#encoding }),
      ...(this.#rolesChosen && { columns: this.#columns.map((each) => each.role).join(",") }),
    };
  }

  /**
   * Take in a preview, or a refusal, which has no warnings.
   * @param {{columns?: Column[], warning_details?: {reason: string}[], skipped?: unknown[], size?: number}} reply
   */
  learn({ columns, warning_details, skipped, size = 0 }) {
    if (columns?.length) {
      const chosen = this.#rolesChosen ? this.#columns : [];
      this.#columns = columns.map((each, index) => ({ ...each, role: chosen[index]?.role ?? each.role }));
    }
    // Its samples can show right answers, so it stays folded away unless it is needed.
    const lostMostRows = this.#columns.length > 0 && skipped?.length > size;
    this.#isInDoubt ||= lostMostRows || (warning_details?.some(({ reason }) => DOUBTS.includes(reason)) ?? true);
  }

  /** @param {() => unknown} readAgain */
  draw(readAgain) {
    if (!this.#isText && this.#columns.length === 0) return null;
    const setEncoding = (event) => {
      this.#encoding = event.target.value;
      return readAgain();
    };
    const encodings = [["", t("reading.automatic")], ...ENCODINGS.map((each) => [each, each])];
    /** @param {Column} column */
    const line = (column) => {
      const oninput = (event) => {
        [column.role, this.#rolesChosen] = [event.target.value, true];
        return readAgain();
      };
      const label = [t("reading.column", { n: column.index + 1 }), column.header].filter(Boolean).join(": ");
      const roles = ROLES.map((role) => [role, t(`reading.role.${role}`)]);
      return h("li", field(label, select({ value: column.role, oninput }, roles)), h("p.note", { dir: "auto" }, column.samples.join(" · ")));
    };
    return h(
      "details.reading",
      { key: String(this.#isInDoubt), mounted: (details) => (details.open = this.#isInDoubt) },
      h("summary", this.#columns.length > 0 ? t("reading.title") : t("reading.encoding")),
      h(
        "div.stack.tight",
        this.#isText && field(t("reading.encoding"), select({ name: "encoding", value: this.#encoding, oninput: setEncoding }, encodings)),
        this.#columns.length > 0 && h("ol.options", this.#columns.map(line)),
      ),
    );
  }
}
