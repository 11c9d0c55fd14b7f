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
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const zoned = path.includes("/results?") ? `${path}&${new URLSearchParams({ time_zone: timeZone })}` : path;
  const { blob, headers } = await request("GET", zoned, { token, file: true }).catch((problem) => {
    if (problem.errors?.[0]?.field !== "time_zone") throw problem;
    return request("GET", path, { token, file: true }); // a zone that the server does not know must not cost the file
  });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = /filename="([^"]+)"/.exec(headers.get("Content-Disposition") ?? "")?.[1] ?? fallbackName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
