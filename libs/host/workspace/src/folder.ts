import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isWithin } from '@covey/host/machine';
import { Git } from './git';

export interface Checkout {
  top: string;
  gitDir: string;
  commonDir: string;
  /** The folder's path from `top`: empty, or ending in a slash. */
  prefix: string;
  /** Null in a repository with no commit. */
  head: { commit: string; tree: string } | null;
  /** Null when HEAD is detached. */
  branch: string | null;
  /** The checkout holds the user's whole home folder, as a repository of dotfiles does. */
  holdsHome: boolean;
}

const PLACES = [
  'rev-parse',
  '--path-format=absolute',
  '--show-toplevel',
  '--git-dir',
  '--git-common-dir',
  '--show-prefix',
];

/** The checkout that a folder belongs to. Undefined means that a job runs in place. */
export async function findCheckout(
  dir: string,
  env: NodeJS.ProcessEnv,
): Promise<Checkout | undefined> {
  const git = Git.in(dir, env);
  const first = await git.attempt([
    ...PLACES,
    'HEAD',
    'HEAD^{tree}',
    '--symbolic-full-name',
    'HEAD',
  ]);
  if (first.stderr.includes('not a git repository (or any')) return undefined;

  const output = first.ok ? first.stdout.toString() : await git.run(PLACES);
  const [top = '', gitDir = '', commonDir = '', prefix = '', commit, tree, name = ''] =
    output.split('\n');
  const ref = first.ok ? name : await git.run(['symbolic-ref', 'HEAD']);
  const holdsHome = !!env.HOME && existsSync(env.HOME) && isWithin(top, realpathSync(env.HOME));

  if (prefix && !(await git.run(['ls-files', '--', '.']))) {
    if (holdsHome || (await git.succeeds(['check-ignore', '--quiet', '.']))) return undefined;
  }
  return {
    top,
    gitDir,
    commonDir,
    prefix,
    head: commit && tree ? { commit, tree } : null,
    branch: ref.startsWith('refs/heads/') ? ref.slice('refs/heads/'.length) : null,
    holdsHome,
  };
}

/** The repository that a folder belongs to, by its main checkout, and that one's remote. */
export async function inspectFolder(
  dir: string,
  env: NodeJS.ProcessEnv = process.env,
): Promise<{ repository: string | null; remote: string | null }> {
  const [checkout, remotes] = await Promise.all([
    findCheckout(dir, env),
    Git.in(dir, env).attempt(['remote', '--verbose']),
  ]);
  if (!checkout) return { repository: null, remote: null };

  const urls = [...remotes.stdout.toString().matchAll(/^(.+)\t(.+) \(fetch\)/gm)];
  const url = (urls.find(([, name]) => name === 'origin') ?? urls[0])?.[2];
  return { repository: mainCheckout(checkout), remote: url ? withoutCredentials(url) : null };
}

function mainCheckout({ top, gitDir, commonDir }: Checkout): string {
  if (gitDir === commonDir) return top;
  return basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
}

/** Over HTTP the user's name is often a token. Over SSH it is part of the address. */
function withoutCredentials(url: string): string {
  return url
    .replace(/(https?:\/\/)[^/]*@/i, '$1')
    .replace(/(:\/\/[^/:@]*):[^/]*@/, '$1@')
    .replace(/^(https?:[^?]*)\?.*/i, '$1');
}

/** The folders in which a branch is checked out. */
export async function checkoutsOf(
  git: Git,
  branch: string,
  { top, gitDir, commonDir }: Checkout,
): Promise<string[]> {
  const blocks = (await git.run(['worktree', 'list', '--porcelain'])).split('\n\n');
  return blocks.flatMap((block, index) => {
    const [first = '', ...lines] = block.split('\n');
    // Git guesses the main checkout from its git folder: wrongly if that lies elsewhere.
    const dir = index === 0 && gitDir === commonDir ? top : first.slice('worktree '.length);
    return lines.includes(`branch refs/heads/${branch}`) && existsSync(dir) ? dir : [];
  });
}
