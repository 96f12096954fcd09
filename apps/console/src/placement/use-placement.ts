import type { Host, HostAgent, PermissionMode, Profile, SessionRequest } from '@covey/contracts';
import { useState } from 'react';
import { useHosts, useMe, useProfiles, useSessions } from '../api/queries';
import { useDraft } from '../prompt/drafts';

export const PERMISSION_MODES: PermissionMode[] = ['ask', 'edits', 'auto'];

interface Picks {
  hostId?: string;
  /** `agent:NAME` or `profile:ID`. */
  worker?: string;
  dir?: string;
}

/** These belong to one agent or one task, so the next form does not inherit them. */
interface Overrides {
  model: string;
  permissions: PermissionMode | '';
}

export interface PlacementForm extends Required<Omit<Picks, 'hostId'>>, Overrides {
  hosts: Host[];
  host?: Host;
  agents: HostAgent[];
  profiles: Profile[];
  profile?: Profile;
  recentDirs: string[];
  request: SessionRequest;
  pick(picks: Picks): void;
  override(overrides: Partial<Overrides>): void;
}

/** Where, and with what, a new session or job works. It starts from what was picked last. */
export function usePlacement(): PlacementForm {
  const hosts = useHosts().data ?? [];
  const demo = useMe().data?.demo;
  const profiles = useProfiles().data ?? [];
  const sessions = useSessions('include').data ?? [];
  const [picks, setPicks] = useDraft<Picks>('placement', {});
  const [overrides, setOverrides] = useState<Overrides>({ model: '', permissions: '' });

  const host =
    hosts.find(({ id }) => id === picks.hostId) ?? hosts.find(({ online }) => online) ?? hosts[0];
  const agents = host?.info?.agents ?? [];
  const installed = agents.filter((agent) => agent.installed);
  const profile = profiles.find(({ id }) => `profile:${id}` === picks.worker);
  const agent = installed.find(({ name }) => `agent:${name}` === picks.worker) ?? installed[0];
  const recentDirs = [
    ...new Set(sessions.filter(({ hostId }) => hostId === host?.id).map(({ dir }) => dir)),
  ].slice(0, 5);
  const folders = host?.info?.folders ?? [];
  // The demo's one folder is its sample repo. Elsewhere an allowed folder is often a whole home.
  const dir = picks.dir ?? recentDirs[0] ?? (demo ? folders[0] : undefined) ?? '';

  return {
    ...overrides,
    hosts,
    host,
    agents,
    profiles,
    profile,
    recentDirs,
    dir,
    worker: profile ? `profile:${profile.id}` : agent ? `agent:${agent.name}` : '',
    request: {
      host: host?.id,
      dir,
      ...(profile ? { profile: profile.id, team: profile.teamId } : { agent: agent?.name }),
      model: overrides.model.trim() || undefined,
      permissions: overrides.permissions || undefined,
    },
    pick: (next) => setPicks((current) => ({ ...current, ...next })),
    override: (next) => setOverrides((current) => ({ ...current, ...next })),
  };
}
