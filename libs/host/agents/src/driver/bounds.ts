// An agent can put anything in any field, and an event must still fit in a frame of the link.

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** The first `length` UTF-16 units, less half a character. */
export function head(text: string, length: number): string {
  const splitsPair = (text.codePointAt(length - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? length - 1 : length);
}

export function clip(text: string, length = 1000): string {
  if (text.length <= length) return text;
  const kept = head(text, length);
  return `${kept}… [${text.length - kept.length} more characters]`;
}

/** As many of the first items as fit in `bytes` of JSON. */
export function fitting<Item>(items: Iterable<Item>, bytes = 64 * 1024): Item[] {
  const kept: Item[] = [];
  let room = bytes;
  for (const item of items) {
    room -= jsonBytes(item) + 1;
    if (room < 0) break;
    kept.push(item);
  }
  return kept;
}
