import { StreamableFile } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Blob } from './blobs';

/** Whatever an agent put in it, a browser that opens it runs nothing. */
export function download({ data, mimeType }: Blob, reply: FastifyReply): StreamableFile {
  reply.header('content-security-policy', "sandbox; default-src 'none'");
  return new StreamableFile(data, { type: mimeType ?? 'text/plain; charset=utf-8' });
}
