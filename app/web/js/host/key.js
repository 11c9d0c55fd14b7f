// A server in `keys` mode lets only a key's holder create things. It is asked for at the first refusal.

import { request } from "../api.js";
import { h } from "../dom.js";
import { Mistake, openDialog } from "../overlays.js";
import { tabStorage } from "../places.js";
import { t } from "../text.js";
import { bound, field, form } from "../widgets.js";

let key = tabStorage.get("key");

function askForKey(wasRefused) {
  const typed = { key: "" };
  const input = { type: "password", required: true, autofocus: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" };
  return openDialog(t("key.title"), (close) =>
    form(
      ".stack",
      () => close(typed.key.trim()),
      h("p", t("key.why"), " ", h("code", "parlour keys create NAME")),
      field(t("key.label"), h("input", { ...bound(typed, "key"), ...input })),
      wasRefused && h("p.fault", { role: "alert" }, t("key.refused")),
      h("button.primary", t("continue")),
    ),
  );
}

export const heldKey = () => key;

export const create = (path, body) => withKey("POST", path, body);

export async function withKey(method, path, body) {
  for (;;) {
    try {
      return await request(method, path, { token: key, body });
    } catch (problem) {
      if (problem.status !== 401 && problem.status !== 403) throw problem;
      key = await askForKey(Boolean(key));
      tabStorage.set("key", key ?? null);
      if (!key) throw new Mistake(t("key.needed"));
    }
  }
}
