import type { EventBody, PermissionRequest } from '@covey/contracts';

/** Shortens the paths inside the workspace, so that one outside it stands out. */
export function withPathsFrom(root: string, event: EventBody): EventBody {
  const short = (path: string): string =>
    path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
  const shortened = <Holder extends Pick<PermissionRequest, 'paths' | 'diffs'>>(
    holder: Holder,
  ): Holder => ({
    ...holder,
    paths: holder.paths.map(short),
    diffs: holder.diffs.map((diff) => ({ ...diff, path: short(diff.path) })),
  });
  if (event.type === 'tool') return shortened(event);
  if (event.type !== 'approval.requested' || event.request.kind !== 'permission') return event;
  return { ...event, request: shortened(event.request) };
}
