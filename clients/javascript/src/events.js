/**
 * A reader of server-sent events. Give it text in any pieces, and it calls `onData` with each whole event's data.
 * @param {(data: string) => void} onData
 * @returns {(text: string) => void}
 */
export function eventReader(onData) {
  let unfinished = "";
  /** @type {string[]} */
  let data = [];
  return (text) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) data.push(line.slice(5).trim());
      else if (line.trim() === "" && data.length > 0) {
        onData(data.join("\n"));
        data = [];
      }
    }
  };
}
