// What the SDK's own errors say, in the languages of the server's. They are model-written.

const ENGLISH = {
  offline: "The server cannot be reached.",
  closed: "The seat was closed, or the request was aborted.",
  gone: "The token is dead, or its session deleted.",
  http_error: "The server or a proxy answered with {status}.",
  bad_token: "The token holds a character that no token has.",
};

/** @type {Map<string, typeof ENGLISH>} */
const SENTENCES = new Map(
  Object.entries({
    en: ENGLISH,
    es: {
      offline: "No se puede conectar con el servidor.",
      closed: "Se cerró el puesto o se canceló la petición.",
      gone: "El token ya no vale, o se borró su sesión.",
      http_error: "El servidor o un proxy respondió con {status}.",
      bad_token: "El token contiene un carácter que ningún token tiene.",
    },
    it: {
      offline: "Il server non è raggiungibile.",
      closed: "Il posto è stato chiuso, o la richiesta è stata annullata.",
      gone: "Il token non è più valido, o la sua sessione è stata eliminata.",
      http_error: "Il server o un proxy ha risposto con {status}.",
      bad_token: "Il token contiene un carattere che nessun token ha.",
    },
    ro: {
      offline: "Serverul nu poate fi contactat.",
      closed: "Locul a fost închis sau cererea a fost anulată.",
      gone: "Tokenul nu mai este valabil sau sesiunea lui a fost ștearsă.",
      http_error: "Serverul sau un proxy a răspuns cu {status}.",
      bad_token: "Tokenul conține un caracter pe care niciun token nu îl are.",
    },
  }),
);

/**
 * @param {keyof typeof ENGLISH} name
 * @param {string} [language] A tag or a list of them, as in `Accept-Language`. The first that we have is taken.
 */
export function sentence(name, language) {
  const wished = (language ?? "").split(",").map((tag) => SENTENCES.get(tag.trim().toLowerCase().replace(/[-_;].*/, "")));
  return (wished.find(Boolean) ?? ENGLISH)[name];
}
