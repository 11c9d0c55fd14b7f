// Reads that no stream brings.

import { Problem } from "./api.js";

/** For a read in the background. The state of the seat or the lesson tells of a dead token. */
export function unlessRefused(error) {
  if (!(error instanceof Problem)) reportError(error);
}

/** Every item of a list. `readPage` is given a query string, and gives that page. */
export async function allItems(readPage) {
  const items = [];
  for (let after = ""; after !== null; ) {
    const page = await readPage(new URLSearchParams({ after }));
    items.push(...page.items);
    after = page.next;
  }
  return items;
}
