import { parsePatch } from 'diff';

export interface DiffRow {
  kind: 'hunk' | 'context' | 'added' | 'removed' | 'note';
  text: string;
  before?: number;
  after?: number;
}

export interface DiffFile {
  path: string;
  from?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  binary: boolean;
  added: number;
  removed: number;
  hunks: string;
}

/** Numbers the lines of hunks. Unlike `parsePatch`, it takes a preview that ends mid-hunk. */
export function diffRows(hunks: string): DiffRow[] {
  if (!hunks) return [];
  let before = 0;
  let after = 0;
  return hunks
    .replace(/\n$/, '')
    .split('\n')
    .map((line): DiffRow => {
      const header = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
      if (header) {
        [before, after] = [Number(header[1]), Number(header[2])];
        return { kind: 'hunk', text: line };
      }
      const text = line.slice(1);
      if (line.startsWith('+')) return { kind: 'added', text, after: after++ };
      if (line.startsWith('-')) return { kind: 'removed', text, before: before++ };
      if (line.startsWith(' ')) return { kind: 'context', text, before: before++, after: after++ };
      return { kind: 'note', text: line };
    });
}

/** The files in the output of `git diff`, which may have been cut short. */
export function diffFiles(diff: string): DiffFile[] {
  // Not the `m` flag: it would also split after a carriage return inside a changed line.
  return diff.split(/(?<=\n)(?=diff --git )/).flatMap((section) => {
    const start = section.indexOf('\n@@') + 1 || section.length;
    const [file] = parsePatch(section.slice(0, start));
    if (!file?.isGit) return [];
    const [from = '', to = ''] = [file.oldFileName, file.newFileName].map((name) =>
      name?.replace(/^[ab]\//, ''),
    );
    const hunks = section.slice(start);
    const changed = file.isCreate ? 'added' : file.isDelete ? 'deleted' : 'modified';
    return {
      path: file.isDelete ? from : to,
      from: file.isRename ? from : undefined,
      status: file.isRename ? 'renamed' : changed,
      binary: Boolean(file.isBinary),
      added: hunks.split('\n+').length - 1,
      removed: hunks.split('\n-').length - 1,
      hunks,
    };
  });
}
