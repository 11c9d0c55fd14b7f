// Leaves Node with what React Native has. Its `fetch` and `AbortController` are these same two packages.

import AbortControllerPolyfill from "abort-controller";
import NodeXMLHttpRequest from "xhr2";

// React Native reads replies through a Blob and a FileReader. Without those, whatwg-fetch would read bytes as Latin-1.
class XMLHttpRequest extends NodeXMLHttpRequest {
  send(body) {
    this.responseType = "text";
    super.send(body);
  }
}

const LACKING = [
  ...["fetch", "Request", "Response", "Headers", "ReadableStream", "EventSource", "TextDecoder"],
  ...["crypto", "URL", "URLSearchParams", "structuredClone", "AbortSignal", "Blob", "FormData"],
];
for (const name of LACKING) delete globalThis[name];
Object.assign(globalThis, { XMLHttpRequest, AbortController: AbortControllerPolyfill });

const { fetch, Request, Response, Headers } = await import("whatwg-fetch");
Object.assign(globalThis, { fetch, Request, Response, Headers });
