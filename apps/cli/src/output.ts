import { styleText } from 'node:util';
import { toJson } from './plain-text';

export type Style = Parameters<typeof styleText>[0];

export interface JsonOption {
  json?: boolean;
}

/** For `.option(...JSON_OPTION)`, on every command that reports. */
export const JSON_OPTION = ['--json', 'print the result as JSON'] as const;

/** A result. It is written as given: pass others' text through `plain` first. */
export function print(text: string): void {
  write(process.stdout, `${text}\n`);
}

/** Progress, advice or a warning: all that a script should not have to read. */
export function progress(text: string): void {
  write(process.stderr, `${text}\n`);
}

export function write(stream: NodeJS.WriteStream, data: string | Uint8Array): void {
  if (!stream.listeners('error').includes(endWithReader)) stream.on('error', endWithReader);
  stream.write(data);
}

/** `covey … | head` cutting a result short is no fault. Cutting progress short leaves work unseen. */
function endWithReader(this: NodeJS.WriteStream, error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
  if (this === process.stderr) process.exit(1);
}

/** Colours text if the stream that it is meant for takes colour. */
export function paint(
  style: Style,
  text: string,
  stream: NodeJS.WriteStream = process.stderr,
): string {
  return styleText(style, text, { stream });
}

/** Prints a command's result: `value` under `--json`, and otherwise `text`. */
export function report(options: JsonOption, value: object, text: string): void {
  print(options.json ? toJson(value) : text);
}
