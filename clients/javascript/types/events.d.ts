/**
 * A reader of server-sent events. Give it text in any pieces, and it calls `onData` with each whole event's data.
 * @param {(data: string) => void} onData
 * @returns {(text: string) => void}
 */
export function eventReader(onData: (data: string) => void): (text: string) => void;
