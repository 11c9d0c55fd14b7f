/**
 * @param {keyof typeof ENGLISH} name
 * @param {string} [language] A tag or a list of them, as in `Accept-Language`. The first that we have is taken.
 */
export function sentence(name: keyof typeof ENGLISH, language?: string): string;
declare namespace ENGLISH {
    let offline: string;
    let closed: string;
    let gone: string;
    let http_error: string;
    let bad_token: string;
}
export {};
