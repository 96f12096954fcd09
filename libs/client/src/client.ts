import {
  CoveyError,
  type Problem,
  type RouteInput,
  type RouteName,
  type RouteOutput,
} from '@covey/contracts';
import { ENDPOINTS } from './endpoints.generated';

export interface ClientOptions {
  /** The server's origin, such as `http://127.0.0.1:7470`. */
  url: string;
  /** An API token. A browser leaves it out and uses its cookie. */
  token?: string;
  /** For each request. The default is 90 seconds. */
  timeoutMs?: number;
  fetch?: typeof fetch;
}

/** One method per route. Each rejects with a `CoveyError`. */
export type Client = {
  [Name in RouteName]: (
    ...input: object extends RouteInput<Name> ? [RouteInput<Name>?] : [RouteInput<Name>]
  ) => Promise<RouteOutput<Name>>;
};

export function createClient(options: ClientOptions): Client {
  const methods = Object.keys(ENDPOINTS).map((name) => [
    name,
    (input: object = {}) => request(options, name as RouteName, input),
  ]);
  return Object.fromEntries(methods) as Client;
}

/** Where a route lives, for a link or an `<img>`. */
export function routeUrl<Name extends RouteName>(
  origin: string,
  name: Name,
  input: RouteInput<Name>,
): string {
  return locate(origin, name, input as object).url.href;
}

function locate(origin: string, name: RouteName, input: object): { url: URL; body?: string } {
  const [, template, takes] = ENDPOINTS[name];
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = template.replace(/:(\w+)/g, (_match, param: string) => {
    const id = String(fields.get(param) ?? '');
    // A URL would resolve these away, and so name another route.
    if (/^\.{0,2}$/.test(id)) throw new CoveyError('invalid_request', `"${id}" is not an id.`);
    fields.delete(param);
    return encodeURIComponent(id);
  });
  const url = new URL(`/api/v1${path}`, origin);
  if (takes === 'body') return { url, body: JSON.stringify(Object.fromEntries(fields)) };
  for (const [key, value] of fields) url.searchParams.set(key, String(value));
  return { url };
}

async function request(options: ClientOptions, name: RouteName, input: object): Promise<unknown> {
  const [method, , , gives] = ENDPOINTS[name];
  const { url, body } = locate(options.url, name, input);
  const headers: Record<string, string> = {};
  if (options.token) headers.authorization = `Bearer ${options.token}`;
  if (body) headers['content-type'] = 'application/json';

  try {
    const signal = AbortSignal.timeout(options.timeoutMs ?? 90_000);
    const response = await (options.fetch ?? fetch)(url, { method, headers, body, signal });
    if (!response.ok) throw await errorFrom(response, url);
    if (gives === 'nothing') return undefined;
    return await (gives === 'bytes' ? response.blob() : response.json());
  } catch (cause) {
    if (cause instanceof CoveyError) throw cause;
    throw new CoveyError('unavailable', `Covey does not answer at ${url.origin}.`, { cause });
  }
}

async function errorFrom(response: Response, url: URL): Promise<CoveyError> {
  if (response.headers.get('content-type')?.startsWith('application/problem+json')) {
    const problem = (await response.json()) as Problem;
    return new CoveyError(problem.code, problem.detail);
  }
  return new CoveyError(
    'unavailable',
    `${url.origin} answered HTTP ${response.status}, which did not come from Covey. Check the address.`,
  );
}
