import type { Git } from './git';
import { combine, parseHunks, splitLines, type Hunk } from './hunks';
import { lineage } from './paths';
import { changesBetween, editTree, pathOf, type Edit, type Entry, type TreeChange } from './trees';

export interface Transplant {
  /** `onto` with the changes to every file but the entangled ones. */
  separable: string;
  /** `onto` with all changes. An entangled file brings along the lines that its change rests on. */
  whole: string;
  entangled: string[];
}

/**
 * Makes the changes that lead `from` one tree `to` another in a third tree, `onto`, and leaves
 * out whatever else sets `from` apart from `onto`. This is how the agent's changes are lifted
 * off the user's uncommitted ones.
 */
export async function transplant(
  git: Git,
  { from, to, onto }: { from: string; to: string; onto: string },
): Promise<Transplant> {
  if (from === onto) return { separable: to, whole: to, entangled: [] };
  const [changes, differences] = await Promise.all([
    changesBetween(git, from, to, { renames: true }),
    changesBetween(git, from, onto),
  ]);
  const differing = new Map(differences.map((change) => [change.key, change]));
  const onlyInOnto = differences.filter(({ before }) => !before).map(({ key }) => key);
  const files = new Set(onlyInOnto);
  const folders = new Set(onlyInOnto.flatMap(lineage));

  const separable: Edit[] = [];
  const resting: Edit[] = [];
  const entangled: string[] = [];
  for (const change of changes) {
    const { key, oldKey, before, after } = change;
    const difference = differing.get(oldKey);
    const lifted = difference ? await liftFile(git, change, difference.after) : undefined;
    const isNew = !before || key !== oldKey;
    const displaces =
      isNew &&
      !same(differing.get(key)?.after, after) &&
      (folders.has(key) || lineage(key).some((path) => files.has(path)));

    const isEntangled = displaces || lifted?.collided;
    const edits = isEntangled ? resting : separable;
    if (key !== oldKey) edits.push({ key: oldKey });
    edits.push({ key, entry: lifted ? lifted.entry : after });
    if (isEntangled) entangled.push(pathOf(key));
  }
  const tree = await editTree(git, onto, separable);
  return { separable: tree, whole: await editTree(git, tree, resting), entangled };
}

function same(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

function isFile(entry: Entry | undefined): entry is Entry {
  return entry?.mode.startsWith('100') ?? false;
}

async function liftFile(
  git: Git,
  { before, after }: TreeChange,
  target: Entry | undefined,
): Promise<{ entry?: Entry; collided: boolean }> {
  if (!isFile(before) || !isFile(after) || !isFile(target)) {
    return { entry: after, collided: !after || !same(after, target) };
  }
  const mode = after.mode === before.mode ? target.mode : after.mode;
  if (before.id === after.id) return { entry: { mode, id: target.id }, collided: false };
  if (before.id === target.id) return { entry: { mode, id: after.id }, collided: false };

  const [lines, wanted, others] = await Promise.all([
    linesOf(git, before),
    hunksBetween(git, before, after),
    hunksBetween(git, before, target),
  ]);
  const isBinary = wanted.length === 0 || others.length === 0;
  if (isBinary) return { entry: { mode, id: after.id }, collided: true };

  const { text, collided } = combine(lines, wanted, others);
  const id = await git.run(['hash-object', '-w', '--stdin'], Buffer.from(text, 'latin1'));
  return { entry: { mode, id }, collided };
}

async function linesOf(git: Git, { id }: Entry): Promise<string[]> {
  return splitLines((await git.bytes(['cat-file', 'blob', id])).toString('latin1'));
}

async function hunksBetween(git: Git, before: Entry, after: Entry): Promise<Hunk[]> {
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--inter-hunk-context=0'];
  const [diff, lines] = await Promise.all([
    git.run(['diff', '--unified=0', ...plain, before.id, after.id]),
    linesOf(git, after),
  ]);
  return parseHunks(diff, lines);
}
