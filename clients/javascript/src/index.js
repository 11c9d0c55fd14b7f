export { Client } from "./client.js";
export { ParlourError } from "./errors.js";
export { Lesson } from "./lesson.js";
export { Seat } from "./seat.js";
