const STORAGE_PATIENCE_MS = 2500;
const OPENER_PATIENCE_MS = 1500;
const MINUTE_MS = 60_000;
const byId = (id) => document.getElementById(id);
const form = document.forms[0];

/** Post a message, and give the first reply from that origin that fits, or null after a while. */
function ask(target, origin, message, fits, patience) {
  return new Promise((resolve) => {
    addEventListener("message", (event) => event.origin === origin && fits(event.data ?? {}) && resolve(event.data));
    setTimeout(resolve, patience, null);
    target.postMessage(message, origin);
  });
}

/** LTI Platform Storage. Only the origin of the platform's authorisation address may hear or answer. */
async function storage(subject) {
  const { frame, origin, key, value } = byId("storage").dataset;
  const platform = parent === window ? opener : parent;
  const message = { subject, key, value, message_id: `${subject}.${key}` };
  const fits = (data) => data.subject === `${subject}.response` && data.message_id === message.message_id;
  let named = null;
  try {
    named = frame === "_parent" ? null : platform.frames[frame];
  } catch {
    // There is no such frame, so the platform's own window is asked.
  }
  for (const target of [named, platform].filter(Boolean)) {
    const reply = await ask(target, origin, message, fits, STORAGE_PATIENCE_MS);
    if (reply && !reply.error) return reply;
  }
  return null;
}

const pages = {
  registered() {
    (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
  },

  async no_cookie() {
    // A choice made in the new window is posted from here, since the platform waits for it in this frame.
    addEventListener("message", ({ origin, data, source }) => {
      if (origin !== location.origin || data?.subject !== "parlour.return") return;
      source.postMessage({ subject: "parlour.returned" }, origin);
      form.action = data.url;
      form.elements.JWT.value = data.response;
      form.submit();
    });
    // A platform answers each login once, so the offer is good for one click.
    document.querySelector("a").addEventListener("click", () => {
      byId("offer").hidden = true;
      byId("opened").hidden = false;
    });
    if (!byId("storage")) return;
    if (await storage("lti.put_data")) return location.replace(byId("storage").dataset.next);
    byId("storage").hidden = true;
    byId("offer").hidden = false;
  },

  async from_storage() {
    form.elements.browser_secret.value = (await storage("lti.get_data"))?.value ?? "";
    form.submit();
  },

  async going_back() {
    const message = { subject: "parlour.return", url: form.action, response: form.elements.JWT.value };
    const fits = (data) => data.subject === "parlour.returned";
    if (parent === window && opener && (await ask(opener, location.origin, message, fits, OPENER_PATIENCE_MS))) close();
    else form.submit();
  },

  choose() {
    const inputs = (type) => [...form.querySelectorAll(`[type=${type}]`)];
    const chosen = (input) => input.name.startsWith(`${form.elements.game.value}.`);
    // A date comes with how many minutes it is behind UTC, and is shown in this browser's own time.
    for (const input of inputs("datetime-local").filter((each) => each.value && form.elements.utc_offset.value)) {
      const moment = Date.parse(`${input.value}Z`) + form.elements.utc_offset.value * MINUTE_MS;
      input.value = new Date(moment - new Date(moment).getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
    }
    form.addEventListener("change", () => {
      for (const input of inputs("file")) {
        const tooLarge = chosen(input) && input.files[0]?.size > Number(form.dataset.mostBytes);
        input.setCustomValidity(tooLarge ? form.dataset.tooLarge : "");
      }
    });
    // A browser says nothing of a wrong value that it cannot show.
    form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
    form.addEventListener("submit", (event) => {
      if (form.ariaBusy) return event.preventDefault();
      form.ariaBusy = "true";
      for (const input of inputs("file")) if (!chosen(input)) input.value = "";
      const closes = inputs("datetime-local").find(chosen)?.value;
      form.elements.utc_offset.value = closes ? new Date(closes).getTimezoneOffset() : "";
    });
    addEventListener("pageshow", () => (form.ariaBusy = null));
  },
};

pages[document.body.dataset.page]?.();
