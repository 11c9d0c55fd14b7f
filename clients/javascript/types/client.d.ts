/** @import { JoinPreview, JoinRequest, SeatGrant, SessionCreate, SessionCreated } from "../contract.js" */
/** @import { LessonCreate, LessonCreated, Me } from "../contract.js" */
/** @import { Pack, PackCreate, PackCreated } from "../contract.js" */
/** @import { ClientOptions, RequestOptions } from "./http.js" */
/** @import { LessonOptions } from "./lesson.js" */
/** @import { SeatOptions } from "./seat.js" */
/** One Parlour server. */
export class Client {
    /**
     * @param {string} url The server's address, with any prefix that a proxy adds.
     * @param {ClientOptions} [options]
     */
    constructor(url: string, options?: ClientOptions);
    set language(tag: string | undefined);
    /** The language of errors and warnings. It may be changed at any time. */
    get language(): string | undefined;
    /**
     * The whole address of one that a reply holds, such as an `image`. Those that start with a slash are the server's.
     * @param {string} path
     */
    address(path: string): string;
    /**
     * What a code leads to, and whether it admits players. It takes no seat. A wrong code is refused as `not_found`.
     * @param {string} code
     * @param {{invite?: string | null}} [more]
     * @returns {Promise<JoinPreview>}
     */
    lookUp(code: string, { invite }?: {
        invite?: string | null;
    }): Promise<JoinPreview>;
    /**
     * Take a seat by the code of a session or a lesson. Keep the `token`, which is shown only here, and give it to `seat`.
     * @param {string} code
     * @param {string} name
     * @param {Omit<JoinRequest, "code" | "name">} [more]
     * @returns {Promise<SeatGrant & {token: string}>}
     */
    join(code: string, name: string, more?: Omit<JoinRequest, "code" | "name">): Promise<SeatGrant & {
        token: string;
    }>;
    /**
     * Follow a player's, a spectator's or the host's token, until `close` is called.
     * @param {string} token
     * @param {SeatOptions} [options]
     */
    seat(token: string, options?: SeatOptions): Seat;
    /**
     * @param {SessionCreate} body
     * @returns {Promise<SessionCreated>}
     */
    createSession(body: SessionCreate): Promise<SessionCreated>;
    /**
     * @param {LessonCreate} body
     * @returns {Promise<LessonCreated>}
     */
    createLesson(body: LessonCreate): Promise<LessonCreated>;
    /**
     * Follow a lesson with its host's token, until `close` is called. A pupil's token goes to `seat`.
     * @param {string} token
     * @param {LessonOptions} [options]
     */
    lesson(token: string, options?: LessonOptions): Lesson;
    /**
     * Whose token this is. One whose `role` is `host` and that has a `lesson_id` is for `lesson`.
     * @param {string} token
     * @param {RequestOptions} [options]
     * @returns {Promise<Me>}
     */
    me(token: string, options?: RequestOptions): Promise<Me>;
    /**
     * Store words, questions or objects. Keep the `pack_token`, which is shown only here.
     * @param {PackCreate} body
     * @returns {Promise<PackCreated>}
     */
    createPack(body: PackCreate): Promise<PackCreated>;
    /**
     * @param {string} id
     * @param {string} [token] Its `pack_token`. By default the client's key.
     * @returns {Promise<Pack>}
     */
    getPack(id: string, token?: string): Promise<Pack>;
    /**
     * Store a changed copy of a pack that was read. An edit made since is refused as `version_conflict`.
     * @param {Pack & {pack_token?: string}} pack
     * @param {string} [token] By default the pack's own `pack_token`, or else the client's key.
     * @returns {Promise<Pack>}
     */
    updatePack(pack: Pack & {
        pack_token?: string;
    }, token?: string): Promise<Pack>;
    /**
     * Store a PNG, JPEG, GIF or WebP.
     * @param {Blob | Uint8Array} picture
     * @returns {Promise<string>} The address for an `image`.
     */
    uploadPicture(picture: Blob | Uint8Array): Promise<string>;
    /**
     * The JSON of any route, such as `/v1/games`. By default it is tried five times.
     * @param {string} method
     * @param {string} path
     * @param {RequestOptions} [options]
     */
    request(method: string, path: string, options?: RequestOptions): Promise<any>;
    #private;
}
import type { JoinPreview } from "../contract.js";
import type { JoinRequest } from "../contract.js";
import type { SeatGrant } from "../contract.js";
import type { SeatOptions } from "./seat.js";
import { Seat } from "./seat.js";
import type { SessionCreate } from "../contract.js";
import type { SessionCreated } from "../contract.js";
import type { LessonCreate } from "../contract.js";
import type { LessonCreated } from "../contract.js";
import type { LessonOptions } from "./lesson.js";
import { Lesson } from "./lesson.js";
import type { RequestOptions } from "./http.js";
import type { Me } from "../contract.js";
import type { PackCreate } from "../contract.js";
import type { PackCreated } from "../contract.js";
import type { Pack } from "../contract.js";
import type { ClientOptions } from "./http.js";
