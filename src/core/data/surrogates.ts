/** Java writes half of a surrogate pair as a question mark. */
export const wellFormed = (text: string): string => text.replace(/\p{Cs}/gu, '?');
