// tsc writes types/ from the source's JSDoc, and contract.d.ts comes from the OpenAPI document.

export { Client, Lesson, ParlourError, Seat } from "./types/index.js";
export type { ClientOptions, RequestOptions } from "./types/http.js";
export type { LessonOptions, LessonState } from "./types/lesson.js";
export type { PendingMove, KeyValueStorage } from "./types/pending.js";
export type { SeatOptions, SeatState } from "./types/seat.js";
export type * from "./contract.js";
