import type { IncomingHttpHeaders } from 'node:http';
import { CoveyError } from '@covey/contracts';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

/**
 * Refuses what a web page on another site could make a browser send: a request under a name that
 * was rebound to this address, or from another origin. Loopback is good at any port, for tunnels.
 */
export function checkOrigin({ host = '', origin }: IncomingHttpHeaders, publicUrl: URL): void {
  const target = URL.parse(`${publicUrl.protocol}//${host}`);
  if (target?.host !== publicUrl.host && !LOOPBACK_NAMES.includes(target?.hostname ?? '')) {
    throw new CoveyError(
      'wrong_host',
      'Covey is not served under this name. Check COVEY_PUBLIC_URL.',
    );
  }
  if (origin !== undefined && origin !== publicUrl.origin && origin !== target?.origin) {
    throw new CoveyError('wrong_origin', 'Only Covey’s own pages may call it from a browser.');
  }
}
