import { createHash, randomBytes } from 'node:crypto';
import { customAlphabet } from 'nanoid';

const randomPart = customAlphabet('0123456789abcdefghijklmnopqrstuvwxyz', 8);

/** Sorts by time, so a list pages by id alone. An id is no secret. */
export function newId(): string {
  return Date.now().toString(36) + randomPart();
}

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
