// The page's client. The server serves the SDK's source, from clients/javascript/src, at /play/sdk/.

import { Client } from "../sdk/index.js";
import { moveStorage } from "./places.js";

export { ParlourError as Problem } from "../sdk/index.js";

// The page is ROOT/play, also behind a proxy that adds a prefix.
export const client = new Client(new URL(".", location.href), { storage: moveStorage });
export const address = client.address.bind(client);
export const request = client.request.bind(client);

/** A link cannot carry a token, so the file is fetched and then handed to the browser. */
export async function download(path, token, fallbackName) {
  const { blob, headers } = await request("GET", path, { token, file: true });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = /filename="([^"]+)"/.exec(headers.get("Content-Disposition") ?? "")?.[1] ?? fallbackName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
