import type { Image } from '@covey/contracts';
import { newId, type Transaction } from '@covey/server/platform';

export type StoredImage = { blobId: string; mimeType: Image['mimeType'] };

export interface Blob {
  data: Buffer;
  /** Null for text. */
  mimeType: string | null;
}

export async function readBlob(
  tx: Transaction,
  sessionId: string,
  blobId: string,
): Promise<Blob | undefined> {
  const chunks = await tx.blobChunk.findMany({
    where: { sessionId, blobId },
    orderBy: { index: 'asc' },
  });
  const [first] = chunks;
  return first && { data: Buffer.concat(chunks.map(({ data }) => data)), mimeType: first.mimeType };
}

export async function storeImages(
  tx: Transaction,
  sessionId: string,
  images: Image[],
): Promise<StoredImage[]> {
  const rows = images.map(({ mimeType, data }) => ({
    sessionId,
    blobId: newId(),
    index: 0,
    mimeType,
    data: Buffer.from(data, 'base64'),
  }));
  if (rows.length > 0) await tx.blobChunk.createMany({ data: rows });
  return rows.map(({ blobId, mimeType }) => ({ blobId, mimeType }));
}

export async function loadImages(
  tx: Transaction,
  sessionId: string,
  stored: StoredImage[],
): Promise<Image[]> {
  const images: Image[] = [];
  for (const { blobId, mimeType } of stored) {
    const blob = await readBlob(tx, sessionId, blobId);
    if (blob) images.push({ mimeType, data: blob.data.toString('base64') });
  }
  return images;
}
