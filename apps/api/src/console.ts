import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';

const ROOT = join(import.meta.dirname, 'console');

/** Serves the console's exported files, which lie beside the bundle. */
export async function serveConsole(http: FastifyInstance): Promise<void> {
  await http.register(fastifyStatic, { root: ROOT, suppressWarning: true, serve: false });

  http.get<{ Params: { '*': string } }>('/*', (request, reply) => {
    const path = request.params['*'].replace(/\/$/, '') || 'index';
    if (path.startsWith('api/')) return reply.callNotFound();
    // These names hold a hash of their contents.
    if (path.startsWith('_next/static/'))
      return reply.sendFile(path, { immutable: true, maxAge: '1y' });
    return reply.sendFile(path.includes('.') ? path : `${path}.html`);
  });
}
