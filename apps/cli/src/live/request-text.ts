import type {
  ApprovalOutcome,
  ApprovalRequest,
  PermissionRequest,
  QuestionField,
} from '@covey/contracts';
import { paint } from '../output';
import { oneLine, plain, verbatim } from '../plain-text';
import { count } from '../wording';
import { decisionLine, diffLines } from './event-text';

/** A request on one line, with nothing of a command hidden. */
export function requestTitle(request: ApprovalRequest): string {
  if (request.kind === 'question') return oneLine(request.title);
  return verbatim(request.command ?? request.title).replaceAll('\n', ' ⏎ ');
}

export function outcomeLine(
  outcome: ApprovalOutcome,
  by: string,
  request?: ApprovalRequest,
): string {
  const title = request ? requestTitle(request) : '';
  if (outcome !== 'withdrawn' && request?.kind !== 'question') {
    return decisionLine(outcome === 'allowed', by, title);
  }
  const verdict = { allowed: `Answered ${by}`, denied: `Declined ${by}`, withdrawn: 'Withdrawn' };
  return paint('dim', verdict[outcome].trimEnd() + (title && `: ${title}`));
}

/** All that a person decides on. Every line has a margin, so none can pass for Covey's own. */
export function requestLines(request: ApprovalRequest): string[] {
  const [heading, lines] =
    request.kind === 'question'
      ? ['The agent has a question', plain(request.title).split('\n')]
      : ['The agent asks for approval', permissionLines(request)];
  return [paint(['yellow', 'bold'], `┌ ${heading}`), ...lines.map(withMargin)];
}

function permissionLines({ title, command, paths, diffs }: PermissionRequest): string[] {
  const titleRepeats = command !== undefined && [command, `\`${command}\``].includes(title);
  const lines = titleRepeats ? [] : verbatim(title).split('\n');
  const unnamed = paths.filter((path) => !diffs.some((diff) => diff.path === path));
  lines.push(...unnamed.flatMap((path) => verbatim(path).split('\n')));
  lines.push(...diffs.flatMap((diff) => diffLines(diff, verbatim)));
  if (command === undefined) return lines;
  const commandLines = verbatim(command).split('\n');
  lines.push(...commandLines.map((line, index) => paint('bold', `${index ? ' ' : '$'} ${line}`)));
  // Its start may have scrolled out of sight.
  if (commandLines.length > 1 || command.length > 500) {
    const size = `${count(command.length, 'character')} on ${count(commandLines.length, 'line')}`;
    lines.push(paint('yellow', `The command has ${size}.`));
  }
  return lines;
}

export function fieldLines({ name, label, description, choices = [] }: QuestionField): string[] {
  const explained = (text: string, more?: string): string =>
    oneLine(text) + (more ? paint('dim', ` (${oneLine(more)})`) : '');
  return [
    explained(
      label.toLowerCase() === name.toLowerCase() ? label : `${label} [${name}]`,
      description,
    ),
    ...choices.map(
      (choice, index) => `  ${index + 1}. ${explained(choice.label, choice.description)}`,
    ),
  ].map(withMargin);
}

function withMargin(line: string): string {
  return `${paint('yellow', '│')} ${line}`;
}
