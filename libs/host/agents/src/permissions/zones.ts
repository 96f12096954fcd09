import { readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { isWithin } from '@covey/host/machine';
import type { Places } from '../catalogue/agent-entry';

/**
 * Where a path lies: among the workspace's ordinary files, in settings that decide what runs,
 * outside the workspace, or among Covey's own keys and data.
 */
export type Zone = 'workspace' | 'settings' | 'outside' | 'covey';

const LEAST_FREE_FIRST: Zone[] = ['covey', 'settings', 'outside', 'workspace'];

const SETTINGS = `.git .gitconfig .covey .mcp.json .agents .claude .claude.json .codex .gemini .qwen
  .copilot .opencode opencode.json opencode.jsonc .github/hooks .github/copilot .config/git
  .config/opencode`.split(/\s+/);

const SETTINGS_VARIABLES = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'COPILOT_HOME', 'QWEN_HOME'];

const MAX_PATH = 4096;

export interface Territory {
  places: Places;
  /** The top of the workspace. */
  root: string;
  cwd: string;
}

/** Judges by what is on disk now, since a link may have appeared since the last request. */
export function zonesOf(paths: string[], { places, root: givenRoot, cwd }: Territory): Zone[] {
  if (paths.length === 0) return [];
  const root = followLinks(givenRoot);
  const home = followLinks(places.home);
  const settings = [
    places.tools,
    ...SETTINGS.map((name) => join(root, name)),
    ...SETTINGS_VARIABLES.flatMap((name) => places.env[name] || []),
  ]
    .map((path) => followLinks(resolve(cwd, path)))
    .filter((folder) => folder === root || !isWithin(folder, root));

  function zoneOf(real: string): Zone {
    const isOwnWorkspace = isWithin(root, real) && !isWithin(root, home);
    if (isWithin(home, real) && !isOwnWorkspace) return 'covey';
    if (!isWithin(root, real)) return 'outside';
    // The folders of macOS ignore case.
    const names = `/${relative(dirname(root), real).toLowerCase()}/`;
    const isSettings =
      SETTINGS.some((name) => names.includes(`/${name}/`)) ||
      settings.some((folder) => isWithin(folder, real));
    return isSettings ? 'settings' : 'workspace';
  }

  return paths.map((given) => {
    if (given.length > MAX_PATH) return 'outside';
    const path = given.replace(/^~(?=\/|$)/, () => places.env.HOME ?? homedir());
    // An agent may drop `link/..` before the system sees the path, or leave it in.
    const readings = [resolve(cwd, path), isAbsolute(path) ? path : `${cwd}/${path}`];
    const zones = readings.map((reading) => zoneOf(followLinks(reading)));
    return LEAST_FREE_FIRST.find((zone) => zones.includes(zone)) ?? 'outside';
  });
}

const MAX_LINKS = 40;

/** Where a write to `path` would land. Unlike `realpath`, it follows a link to a missing file. */
function followLinks(path: string, links = { left: MAX_LINKS }): string {
  let real: string = sep;
  for (const name of path.split(sep)) {
    const next = join(real, name);
    const resolved = attempt(() => realpathSync.native(next));
    const target = resolved ? undefined : attempt(() => readlinkSync(next));
    // Past the limit it is a loop of links, through which nothing can be written.
    real =
      target && links.left-- > 0
        ? followLinks(isAbsolute(target) ? target : `${real}/${target}`, links)
        : (resolved ?? next);
  }
  return real;
}

function attempt(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
