// Two readings of a shell command. Allowing needs certainty, so `plainCommands` gives up on anything
// but words. Denying needs suspicion, so `possibleCommands` finds more than the shell would run.
import { basename } from 'node:path';
import { shellWord } from '@covey/host/machine';

export interface PlainCommand {
  /** As written. */
  text: string;
  /** Without their quotes. */
  words: string[];
}

const TOKEN =
  /(?<space>[ \t]+(?:2>&1(?![^\s;|&]))?)|(?<separator>&&|\|\||[;|\n])|'(?<single>[^']*)'|"(?<double>[^"$`\\]*)"|\\(?<escaped>[^\n])|(?<bare>[^\s'"\\$`;|&<>(){}#!]+)/gy;

/** The commands of a list or pipeline. Undefined if it expands, nests or, but for `2>&1`, redirects. */
export function plainCommands(line: string): PlainCommand[] | undefined {
  const commands: PlainCommand[] = [];
  let words: string[] = [];
  let isInWord = false;
  let start = 0;
  let end = 0;
  const finish = (): void => {
    if (words.length > 0) commands.push({ text: line.slice(start, end).trim(), words });
    words = [];
  };
  for (const { 0: token, groups = {} } of line.matchAll(TOKEN)) {
    const piece = groups.single ?? groups.double ?? groups.escaped ?? groups.bare;
    if (piece !== undefined) words.push((isInWord ? words.pop() : '') + piece);
    isInWord = piece !== undefined;
    if (groups.separator) finish();
    end += token.length;
    if (groups.separator) start = end;
  }
  finish();
  return end === line.length && commands.length > 0 ? commands : undefined;
}

const SYSTEM_SHELL = /^((\/usr(\/local)?|\/opt\/homebrew)?\/bin\/)?(ba|z|da)?sh$/;

/** The command as a person would write it: from an argument list, and out of `bash -lc '…'`. */
export function unwrapCommand(command: string | string[]): string {
  const line = typeof command === 'string' ? command.trim() : command.map(shellWord).join(' ');
  const [only, ...others] = plainCommands(line) ?? [];
  const [shell = '', flag = '', script, ...rest] = only?.words ?? [];
  const isWrapped = SYSTEM_SHELL.test(shell) && /^-l?c$/.test(flag);
  return isWrapped && script && rest.length + others.length === 0 ? script.trim() : line;
}

/** Words after which another command may follow, with or without options in between. */
const RUNNERS = new Set(
  `! { if then elif else while until do time exec eval command builtin env sudo doas nohup nice
   setsid stdbuf timeout watch xargs npx sh bash zsh dash ksh fish`.split(/\s+/),
);
const RUNNER_REACH = 16;

/** Every piece of the line that could be a command, inside quotes too, with single spaces. */
export function* possibleCommands(line: string): Iterable<string> {
  const bare = line.replaceAll('\\\n', '').replace(/\$?['"]|\\/g, '');
  const pieces = bare
    .replace(/(\d|&)?[<>]{1,3}&?[ \t]{0,8}[^\s;&|()`<>]*/g, ' ')
    .split(/[;&|()`\n]|\s-(?:exec|execdir|ok)\s/);
  const candidates = [
    ...[bare, ...pieces].map((piece) => piece.trim().split(/\s+/)),
    ...(plainCommands(line) ?? []).map(({ words }) => words),
  ];
  for (const all of candidates) {
    const words = all.slice(
      Math.max(
        0,
        all.findIndex((word) => !/^\w+=/.test(word)),
      ),
    );
    const isRunner = RUNNERS.has(basename(words[0] ?? '')) || words.length < all.length;
    const starts = Math.min(words.length, isRunner ? RUNNER_REACH : 1);
    yield all.join(' ');
    for (let start = 0; start < starts; start++) {
      const [program = '', ...args] = words.slice(start);
      for (const name of new Set([program, basename(program)])) yield [name, ...args].join(' ');
    }
  }
}
