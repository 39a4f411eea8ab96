export const isBlank = (text: string) => !/[^\s\u0085]/.test(text);

export const estimateTokens = (text: string) => Math.ceil(text.length / 4);

export const oneLine = (text: string) => text.replace(/[\r\n\v\f\u0085\u2028\u2029]+/g, " ");

/** Postgres stores neither NUL nor a lone surrogate. */
export const storable = (text: string) => text.toWellFormed().replaceAll("\0", "\uFFFD");
