import type { Diff } from '@agentclientprotocol/sdk/unstable';
import type { FileDiff } from '@covey/contracts';
import type { Outputs } from '@covey/host/machine';
import { structuredPatch, type StructuredPatchHunk } from 'diff';
import { clip, jsonBytes } from './bounds';

const DIFFS_BYTES = 256 * 1024;

/** Bounds the time that a diff takes. Past it, the file shows as replaced whole. */
const MAX_CHANGED_LINES = 2000;

/** One diff for each file. Those that don't fit in an event share the last entry. */
export function toFileDiffs(diffs: Diff[], outputs: Outputs): FileDiff[] {
  const files = [...Map.groupBy(diffs, ({ path }) => path)].map(([path, parts]) => ({
    path,
    hunks: parts.flatMap(hunksOf),
  }));
  const shown: FileDiff[] = [];
  let bytes = 0;
  for (const { path, hunks } of files) {
    if (bytes > DIFFS_BYTES) break;
    shown.push(toFileDiff(clip(path, 4096), hunks, outputs));
    bytes += jsonBytes(shown.at(-1));
  }
  const rest = files.slice(shown.length);
  if (rest.length === 0) return shown;
  const labelled = rest.flatMap(({ path, hunks }) => hunks.map((hunk) => ({ ...hunk, path })));
  return [...shown, toFileDiff(`${rest.length} more files`, labelled, outputs)];
}

function toFileDiff(
  path: string,
  hunks: (StructuredPatchHunk & { path?: string })[],
  outputs: Outputs,
): FileDiff {
  const range = (start: number, lines: number): string => `${lines ? start : start - 1},${lines}`;
  const patch = hunks.map((hunk) => {
    const ranges = `-${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)}`;
    return `@@ ${ranges} @@${hunk.path ? ` ${hunk.path}` : ''}\n${hunk.lines.join('\n')}\n`;
  });
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { path, added: count('+'), removed: count('-'), patch: outputs.store(patch.join('')) };
}

function hunksOf({ oldText, newText }: Diff): StructuredPatchHunk[] {
  // Agents also send excerpts, whose missing last newline says nothing about the file.
  const terminated = (text: string): string => (!text || text.endsWith('\n') ? text : `${text}\n`);
  const [before, after] = [terminated(oldText ?? ''), terminated(newText)];
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES };
  const patch = structuredPatch('', '', before, after, '', '', options);
  if (patch) return patch.hunks;
  const signed = (text: string, sign: string): string[] =>
    text
      .split('\n')
      .slice(0, -1)
      .map((line) => sign + line);
  const [removed, added] = [signed(before, '-'), signed(after, '+')];
  const lines = [...removed, ...added];
  return [{ oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines }];
}
