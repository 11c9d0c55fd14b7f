import { Http } from "./http.js";
import { Lesson } from "./lesson.js";
import { Seat } from "./seat.js";

/** @import { JoinPreview, JoinRequest, SeatGrant, SessionCreate, SessionCreated } from "../contract.js" */
/** @import { LessonCreate, LessonCreated, Me } from "../contract.js" */
/** @import { Pack, PackCreate, PackCreated } from "../contract.js" */
/** @import { ClientOptions, RequestOptions } from "./http.js" */
/** @import { LessonOptions } from "./lesson.js" */
/** @import { SeatOptions } from "./seat.js" */

/** One Parlour server. */
export class Client {
  #http;
  #key;
  #storage;

  /**
   * @param {string} url The server's address, with any prefix that a proxy adds.
   * @param {ClientOptions} [options]
   */
  constructor(url, options = {}) {
    this.#http = new Http(String(url), options);
    this.#key = options.key;
    this.#storage = options.storage;
  }

  /** The language of errors and warnings. It may be changed at any time. */
  get language() {
    return this.#http.language;
  }

  set language(tag) {
    this.#http.language = tag;
  }

  /**
   * The whole address of one that a reply holds, such as an `image`. Those that start with a slash are the server's.
   * @param {string} path
   */
  address(path) {
    return /^\/(?!\/)/.test(path) ? this.#http.url + path : path;
  }

  /**
   * What a code leads to, and whether it admits players. It takes no seat. A wrong code is refused as `not_found`.
   * @param {string} code
   * @param {{invite?: string | null}} [more]
   * @returns {Promise<JoinPreview>}
   */
  async lookUp(code, { invite } = {}) {
    // A part of a path cannot be empty, a slash or dots. The server skips a code's punctuation, so `_` stands in.
    const part = encodeURIComponent(code.replace(/[./]/g, "_") || "_");
    return this.request("GET", `/v1/join-codes/${part}${invite ? `?invite=${encodeURIComponent(invite)}` : ""}`);
  }

  /**
   * Take a seat by the code of a session or a lesson. Keep the `token`, which is shown only here, and give it to `seat`.
   * @param {string} code
   * @param {string} name
   * @param {Omit<JoinRequest, "code" | "name">} [more]
   * @returns {Promise<SeatGrant & {token: string}>}
   */
  join(code, name, more = {}) {
    // Patiently: a second call would have a new key, and might find the name taken by the first.
    return this.request("POST", "/v1/join", {
      body: { code, name, ...more },
      again: (failures, error) => failures < 10 && error.status !== 429,
    });
  }

  /**
   * Follow a player's, a spectator's or the host's token, until `close` is called.
   * @param {string} token
   * @param {SeatOptions} [options]
   */
  seat(token, options = {}) {
    return new Seat(this.#http, token, { ...options, storage: this.#storage });
  }

  /**
   * @param {SessionCreate} body
   * @returns {Promise<SessionCreated>}
   */
  createSession(body) {
    return this.request("POST", "/v1/sessions", { token: this.#key, body });
  }

  /**
   * @param {LessonCreate} body
   * @returns {Promise<LessonCreated>}
   */
  createLesson(body) {
    return this.request("POST", "/v1/lessons", { token: this.#key, body });
  }

  /**
   * Follow a lesson with its host's token, until `close` is called. A pupil's token goes to `seat`.
   * @param {string} token
   * @param {LessonOptions} [options]
   */
  lesson(token, options = {}) {
    return new Lesson(this.#http, token, { ...options, storage: this.#storage });
  }

  /**
   * Whose token this is. One whose `role` is `host` and that has a `lesson_id` is for `lesson`.
   * @param {string} token
   * @param {RequestOptions} [options]
   * @returns {Promise<Me>}
   */
  me(token, options) {
    return this.request("GET", "/v1/me", { ...options, token });
  }

  /**
   * Store words, questions or objects. Keep the `pack_token`, which is shown only here.
   * @param {PackCreate} body
   * @returns {Promise<PackCreated>}
   */
  createPack(body) {
    return this.request("POST", "/v1/packs", { token: this.#key, body });
  }

  /**
   * @param {string} id
   * @param {string} [token] Its `pack_token`. By default the client's key.
   * @returns {Promise<Pack>}
   */
  getPack(id, token = this.#key) {
    return this.request("GET", `/v1/packs/${encodeURIComponent(id)}`, { token });
  }

  /**
   * Store a changed copy of a pack that was read. An edit made since is refused as `version_conflict`.
   * @param {Pack & {pack_token?: string}} pack
   * @param {string} [token] By default the pack's own `pack_token`, or else the client's key.
   * @returns {Promise<Pack>}
   */
  updatePack(pack, token = pack.pack_token ?? this.#key) {
    const { id, kind, version, title, language } = pack;
    const body = { kind, version, title, language, [kind]: pack[kind] };
    return this.request("PUT", `/v1/packs/${encodeURIComponent(id)}`, { token, body });
  }

  /**
   * Store a PNG, JPEG, GIF or WebP.
   * @param {Blob | Uint8Array} picture
   * @returns {Promise<string>} The address for an `image`.
   */
  async uploadPicture(picture) {
    const { url } = await this.request("POST", "/v1/media", { token: this.#key, body: picture });
    return url;
  }

  /**
   * The JSON of any route, such as `/v1/games`. By default it is tried five times.
   * @param {string} method
   * @param {string} path
   * @param {RequestOptions} [options]
   */
  request(method, path, options) {
    return this.#http.request(method, path, options);
  }
}
