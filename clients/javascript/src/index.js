export { Client } from "./client.js";
export { ParlourError } from "./errors.js";
export { Seat } from "./seat.js";
