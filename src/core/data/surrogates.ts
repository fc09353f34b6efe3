/** Java writes half of a surrogate pair as a question mark. */
export const wellFormed = (text: string): string => (hasSurrogates(text) ? text.replace(/\p{Cs}/gu, '?') : text);

/** Paired or not. It is several times quicker than a search by code points. */
export const hasSurrogates = (text: string): boolean => /[\ud800-\udfff]/.test(text);
