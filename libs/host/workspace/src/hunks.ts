/** Replaces the lines from `start` up to `end`, counted from 0. */
export interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Reads a diff with no context. `after` holds the lines of its new side. */
export function parseHunks(diff: string, after: string[]): Hunk[] {
  const headers = diff.matchAll(/(?:^|\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g);
  const range = (line = '', count = '1'): [number, number] => {
    const start = Number(line) - (count === '0' ? 0 : 1);
    return [start, start + Number(count)];
  };
  return [...headers].map(([, oldLine, oldCount, newLine, newCount]) => {
    const [start, end] = range(oldLine, oldCount);
    return { start, end, lines: after.slice(...range(newLine, newCount)) };
  });
}

/** Unlike in git's merge, hunks that merely touch don't collide. */
function collide(a: Hunk, b: Hunk): boolean {
  return (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end);
}

/** Applies every hunk of `wanted`, and each of `others` that collides with none of them. */
export function combine(
  lines: string[],
  wanted: Hunk[],
  others: Hunk[],
): { text: string; collided: boolean } {
  let next = 0;
  const free = others.filter((other) => {
    // Both lists are in order, and no two hunks of one list touch.
    while ((wanted[next]?.end ?? Infinity) < other.start) next++;
    return !wanted.slice(next, next + 2).some((hunk) => collide(hunk, other));
  });
  const pieces: string[][] = [];
  let at = 0;
  for (const hunk of [...wanted, ...free].sort((a, b) => a.start - b.start || a.end - b.end)) {
    pieces.push(lines.slice(at, hunk.start), hunk.lines);
    at = hunk.end;
  }
  const text = [...pieces, lines.slice(at)]
    .flat()
    .map((line, index, all) =>
      line.endsWith('\n') || index === all.length - 1 ? line : `${line}\n`,
    )
    .join('');
  return { text, collided: free.length < others.length };
}
