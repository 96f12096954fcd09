import { existsSync } from 'node:fs';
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
    if (path.includes('.')) return reply.sendFile(path);
    const page = `${path}.html`;
    return existsSync(join(ROOT, page))
      ? reply.sendFile(page)
      : reply.status(404).sendFile('404.html');
  });
}
