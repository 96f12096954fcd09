import { createReadStream } from 'node:fs';
import { getSystemErrorMessage } from 'node:util';
import type { Command } from 'commander';
import { CoveyError, LIMITS, type Image, type SendPrompt } from '@covey/contracts';
import { repeated } from './options';
import { progress } from './output';

/** Images travel in the request's body, as base64. */
const IMAGE_BYTES = (LIMITS.bodyBytes / 4) * 3;

const IMAGE_SIGNATURES: [Image['mimeType'], RegExp][] = [
  ['image/png', /^\x89PNG/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8/],
  ['image/webp', /^RIFF.{4}WEBP/s],
];

export interface PromptOptions {
  image?: string[];
}

/** Adds the prompt, as the command's last argument, and its images. */
export function addPrompt(command: Command, argument: string, description: string): Command {
  return command
    .argument(argument, `${description}; - reads it from standard input`)
    .option('--image <file>', 'attach a PNG, JPEG, GIF or WebP image (repeatable)', repeated)
    .configureOutput({
      outputError(message, write) {
        write(message);
        if (message.includes('unknown option')) {
          write('If that is your text, it starts with a dash: put -- before it.\n');
        } else if (message.includes('too many arguments')) {
          write('Put quotes around your text.\n');
        }
      },
    });
}

export async function readPrompt(argument: string, options: PromptOptions): Promise<SendPrompt> {
  const images = await Promise.all((options.image ?? []).map(readImage));
  return { text: argument === '-' ? await readText('-') : argument, images };
}

/** A UTF-8 file or, for `-`, standard input. */
export async function readText(file: string): Promise<string> {
  const bytes = await readBytes(file, LIMITS.promptBytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new CoveyError('invalid_request', `${nameOf(file)} is not UTF-8 text. Save it as UTF-8.`);
  }
}

async function readImage(file: string): Promise<Image> {
  const bytes = await readBytes(file, IMAGE_BYTES);
  const start = bytes.toString('latin1', 0, 12);
  const [mimeType] = IMAGE_SIGNATURES.find(([, signature]) => signature.test(start)) ?? [];
  if (mimeType) return { mimeType, data: bytes.toString('base64') };
  throw new CoveyError('invalid_request', `${nameOf(file)} is not a PNG, JPEG, GIF or WebP image.`);
}

async function readBytes(file: string, limit: number): Promise<Buffer> {
  if (file === '-' && process.stdin.isTTY) progress('Type the text, then press Ctrl-D.');
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      size += (chunk as Buffer).length;
      if (size > limit) break;
      chunks.push(chunk as Buffer);
    }
  } catch (cause) {
    const reason = getSystemErrorMessage((cause as NodeJS.ErrnoException).errno ?? -1);
    throw new CoveyError('invalid_request', `${nameOf(file)} can’t be read: ${reason}.`, { cause });
  }
  if (size <= limit) return Buffer.concat(chunks);
  throw new CoveyError('too_large', `${nameOf(file)} is over the limit of ${limit / 2 ** 20} MiB.`);
}

function nameOf(file: string): string {
  return file === '-' ? 'Standard input' : file;
}
