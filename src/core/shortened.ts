/** `text`, or its start and an ellipsis. The start is a copy, since a slice would keep all of `text` in memory. */
export const shortened = (text: string, maxLength: number): string =>
  text.length <= maxLength ? text : `${Buffer.from(text.slice(0, maxLength - 1)).toString()}…`;

const MAX_LISTED = 1000;

/** Items between commas. Of a very long list it shows the start, and counts the others. */
export function listed<T>(items: readonly T[], show: (item: T) => string): string {
  const more = items.length > MAX_LISTED ? `, … ${items.length - MAX_LISTED} more` : '';
  return items.slice(0, MAX_LISTED).map(show).join(', ') + more;
}
