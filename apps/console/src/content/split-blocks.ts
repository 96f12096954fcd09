const FENCE = /^\s*(`{3,}|~{3,})/;

/**
 * Cuts Markdown before each unindented line that follows a blank one, outside code fences.
 * As a message grows only its last piece changes, so only that is parsed again.
 */
export function splitBlocks(text: string): string[] {
  const blocks: string[] = [];
  let block = '';
  let fence: string | undefined;
  let afterBlank = false;
  for (const line of text.split(/(?<=\n)/)) {
    if (!fence && afterBlank && /^\S/.test(line)) {
      blocks.push(block);
      block = '';
    }
    block += line;
    afterBlank = line.trim() === '';
    const mark = FENCE.exec(line)?.[1];
    if (!fence) fence = mark;
    else if (mark?.startsWith(fence) && line.trim() === mark) fence = undefined;
  }
  return [...blocks, block];
}
