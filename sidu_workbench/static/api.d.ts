// The types of api.js, for code that is type-checked.

/** Throws an Error whose message says why, as the end of a sentence. */
export function call<Answer>(token: string, name: string, body: object): Promise<Answer>;
