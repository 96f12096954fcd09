import type { List, PageQuery } from '@covey/contracts';

/** Query arguments for a page, newest first. It asks for one row more, to learn if more follow. */
export function pageArguments({ limit }: PageQuery): { orderBy: { id: 'desc' }; take: number } {
  return { orderBy: { id: 'desc' }, take: limit + 1 };
}

export function toPage<Item extends { id: string }>(items: Item[], query: PageQuery): List<Item> {
  if (items.length <= query.limit) return { items };
  return { items: items.slice(0, query.limit), next: items[query.limit - 1]?.id };
}
