const FENCE = /^\s*(`{3,}|~{3,})/;
const DEEP_NESTING = /^(?:[ \t]*(?:>|(?:[*+-]|\d+[.)])(?=[ \t]))){40}/;
const INLINE_MARK = /[*_[\]]/g;
const MAX_INLINE_MARKS = 5000;

/** Each line with its line break, and whether it is inside a code fence. */
function* linesOf(text: string): Iterable<{ line: string; fenced: boolean }> {
  let fence: string | undefined;
  for (const line of text.split(/(?<=\n)/)) {
    yield { line, fenced: fence !== undefined };
    const mark = FENCE.exec(line)?.[1];
    if (!fence) fence = mark;
    else if (mark?.startsWith(fence) && line.trim() === mark) fence = undefined;
  }
}

/**
 * Cuts Markdown before each unindented line that follows a blank one, outside code fences.
 * As a message grows only its last piece changes, so only that is parsed again.
 */
export function splitBlocks(text: string): string[] {
  const blocks: string[] = [];
  let block = '';
  let afterBlank = false;
  for (const { line, fenced } of linesOf(text)) {
    if (!fenced && afterBlank && /^\S/.test(line)) {
      blocks.push(block);
      block = '';
    }
    block += line;
    afterBlank = line.trim() === '';
  }
  return [...blocks, block];
}

/**
 * The parser's time grows with the square of a paragraph's marks, and of its nesting. A model that
 * repeats itself, or dumps raw JSON, would freeze the page at every visit.
 */
export function isTooDense(text: string): boolean {
  let marks = 0;
  let cost = 0;
  for (const { line, fenced } of linesOf(text)) {
    if (fenced) continue;
    if (DEEP_NESTING.test(line)) return true;
    const more = line.match(INLINE_MARK)?.length ?? 0;
    cost += (marks + more) ** 2 - marks ** 2;
    marks = line.trim() === '' ? 0 : marks + more;
  }
  return cost > MAX_INLINE_MARKS ** 2;
}
