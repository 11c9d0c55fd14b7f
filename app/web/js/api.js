// Every request to the server. One that may not have arrived is sent again with the same Idempotency-Key.

const ROOT = new URL(".", location.href); // the page is ROOT/play, also behind a proxy that adds a prefix
const TIMEOUT_MS = 15_000;
const UPLOAD_TIMEOUT_MS = 180_000;
const PASSING = new Set([0, 429, 502, 503, 504]);

export class Problem extends Error {
  constructor(status, body, retryAfter = 0) {
    super(body.detail ?? body.code);
    Object.assign(this, { status, body, code: body.code, retryAfter });
  }
}

/** Addresses in replies, such as an `image`, are relative to the server when they start with a slash. */
export function address(path) {
  return /^\/(?!\/)/.test(path) ? ROOT + path.slice(1) : path;
}

/** `crypto.randomUUID` is missing over plain HTTP, which is how phones reach a laptop. */
function newKey() {
  return [...crypto.getRandomValues(new Uint8Array(20))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Growing waits, spread out so that a class does not come back all at once. */
export function backoff(failures) {
  return Math.min(250 * 2 ** failures, 4000) * (0.5 + Math.random() / 2);
}

async function send(method, path, { token, body, key, keepalive, file }) {
  const upload = body instanceof Blob;
  const headers = {};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (key) headers["Idempotency-Key"] = key;
  if (body) headers["Content-Type"] = upload ? "application/octet-stream" : "application/json";
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), upload || file ? UPLOAD_TIMEOUT_MS : TIMEOUT_MS);
  let response;
  try {
    const payload = upload ? body : JSON.stringify(body);
    response = await fetch(address(path), { method, headers, body: payload, keepalive, signal: abort.signal });
    if (response.status === 204) return null;
    if (response.ok) return file ? { blob: await response.blob(), headers: response.headers } : await response.json();
  } catch {
    throw new Problem(0, { code: "offline" });
  } finally {
    clearTimeout(timer);
  }
  const problem = await response.json().catch(() => ({ code: "unavailable" })); // a proxy's own error page
  throw new Problem(response.status, problem, Number(response.headers.get("Retry-After")) || 0);
}

/**
 * The reply's JSON, or a thrown `Problem`. Options: `token`; `body`, JSON or a Blob; `file`, for the reply's bytes;
 * and `again(failures, problem)`, which says whether to retry after a fault that may pass.
 */
export async function request(method, path, { again = briefly, ...options } = {}) {
  const key = method === "POST" ? newKey() : null;
  for (let failures = 1; ; failures++) {
    try {
      return await send(method, path, { ...options, key });
    } catch (problem) {
      if (!PASSING.has(problem.status) || !again(failures, problem)) throw problem;
      await new Promise((resolve) => setTimeout(resolve, Math.max(problem.retryAfter * 1000, backoff(failures))));
    }
  }
}

function briefly(failures, problem) {
  return failures < 5 && problem.retryAfter <= 5;
}

/** A link cannot carry a token, so the file is fetched and then handed to the browser. */
export async function download(path, token, fallbackName) {
  const { blob, headers } = await request("GET", path, { token, file: true });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = /filename="([^"]+)"/.exec(headers.get("Content-Disposition") ?? "")?.[1] ?? fallbackName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
