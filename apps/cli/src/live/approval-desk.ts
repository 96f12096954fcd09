import type { Client } from '@covey/client';
import {
  CoveyError,
  toFailure,
  type Answer,
  type AnswerValues,
  type ApprovalRequest,
  type EventBody,
  type QuestionField,
  type QuestionRequest,
  type Rule,
} from '@covey/contracts';
import { fieldValue } from '../field-value';
import { COVEY } from '../invocation';
import { paint } from '../output';
import { oneLine, plain } from '../plain-text';
import { ruleText } from '../wording';
import { patiently } from './patience';
import { fieldLines, requestLines } from './request-text';
import type { Screen } from './screen';

/** Keys pressed before a request was on screen must not answer it, so they are dropped this long. */
const TYPE_AHEAD_MS = 300;

const DECISIONS: [RegExp, Answer][] = [
  [/^(y|yes|allow)$/i, { decision: 'allow' }],
  [/^(n|no|deny)$/i, { decision: 'deny' }],
  [/^(s|session)$/i, { decision: 'allow', remember: 'session' }],
  [/^(p|project)$/i, { decision: 'allow', remember: 'project' }],
  [/^never$/i, { decision: 'deny', remember: 'project' }],
];

interface Surroundings {
  client: Client;
  /** Without one, the desk says how to answer from elsewhere. */
  screen?: Pick<Screen, 'ask'>;
  link: string;
  note(...lines: string[]): void;
}

interface OpenRequest {
  request: ApprovalRequest;
  /** Aborts when anyone has answered, or the agent has stopped asking. */
  settled: AbortController;
  shown: boolean;
}

/** Puts a session's open approvals to the person at the terminal, one at a time. */
export class ApprovalDesk {
  private readonly open = new Map<string, OpenRequest>();
  private busy = false;

  constructor(private readonly surroundings: Surroundings) {}

  add(id: string, request: ApprovalRequest): void {
    if (this.open.has(id)) return;
    this.open.set(id, { request, settled: new AbortController(), shown: false });
  }

  event(event: EventBody): void {
    if (event.type === 'approval.requested') this.add(event.approvalId, event.request);
    if (event.type === 'approval.answered' || event.type === 'approval.resolved') {
      this.open.get(event.approvalId)?.settled.abort();
      this.open.delete(event.approvalId);
    }
  }

  /** Call this only when the timeline is up to date, since a later event may hold the answer. */
  async attend(): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    for (const [id, open] of this.open) {
      if (open.shown) continue;
      open.shown = true;
      await this.present(id, open.request, open.settled.signal);
    }
    this.busy = false;
  }

  close(): void {
    for (const { settled } of this.open.values()) settled.abort();
    this.open.clear();
  }

  private async present(id: string, request: ApprovalRequest, signal: AbortSignal): Promise<void> {
    const { client, screen, link, note } = this.surroundings;
    await screen?.ask('', AbortSignal.timeout(TYPE_AHEAD_MS), () => undefined);
    if (signal.aborted) return;
    note(...requestLines(request));
    if (!screen && request.kind === 'question') note(...request.fields.flatMap(fieldLines));
    while (screen) {
      const answer = await (request.kind === 'question'
        ? this.askQuestion(request, signal)
        : this.askPermission(request.rule, signal));
      if (!answer) break;
      try {
        await patiently(() => client.answerApproval({ id, ...answer }), signal);
        return;
      } catch (error) {
        const { code, message } = toFailure(error);
        if (error instanceof CoveyError || !signal.aborted) note(paint('yellow', plain(message)));
        if (code === 'approval_already_answered') return;
      }
    }
    if (signal.aborted) return;
    const verb = request.kind === 'question' ? 'answer' : 'allow';
    const values = request.kind === 'question' ? request.fields : [];
    note(
      `${paint('yellow', '└')} Waiting for an answer, in the console or from another terminal:`,
      `    ${link}`,
      [
        `    ${COVEY} approval ${verb} ${id}`,
        ...values.map(({ name }) => `${oneLine(name)}=…`),
      ].join(' '),
      `    ${COVEY} approval deny ${id}`,
    );
  }

  private async askPermission(
    rule: Rule | undefined,
    signal: AbortSignal,
  ): Promise<Answer | undefined> {
    const offered = DECISIONS.filter(([, answer]) => rule ?? !answer.remember);
    const remember = rule
      ? paint('dim', `│ To remember for ${ruleText(rule)}:\n`) +
        paint('dim', '│ s allows it in this session, p in this project, never denies it there.\n')
      : '';
    const prompt = `${remember}${paint('yellow', '└')} Allow? [y/n${rule ? '/s/p/never' : ''}] `;
    for (;;) {
      const typed = await this.surroundings.screen?.ask(prompt, signal);
      if (typed === undefined) return undefined;
      const [, answer] = offered.find(([words]) => words.test(typed.trim())) ?? [];
      if (answer) return answer;
    }
  }

  private async askQuestion(
    { fields }: QuestionRequest,
    signal: AbortSignal,
  ): Promise<Answer | undefined> {
    if (fields.length === 0) return this.askPermission(undefined, signal);
    const values: AnswerValues = {};
    for (const field of fields) {
      this.surroundings.note(...fieldLines(field));
      for (;;) {
        const typed = await this.surroundings.screen?.ask(fieldPrompt(field), signal);
        if (typed === undefined) return undefined;
        if (typed.trim() === '/decline') return { decision: 'deny' };
        if (typed.trim() === '' && !field.required) break;
        try {
          values[field.name] = fieldValue(field, typed);
          break;
        } catch (error) {
          this.surroundings.note(paint('yellow', `│ ${oneLine(toFailure(error).message)}`));
        }
      }
    }
    return { decision: 'allow', values };
  }
}

function fieldPrompt({ type, required }: QuestionField): string {
  const wanted = {
    text: 'Answer',
    number: 'A number',
    boolean: 'Yes or no',
    choice: 'Choose one',
    choices: 'Choose any, with commas',
  }[type];
  const ways = paint('dim', required ? '(or /decline)' : '(Enter skips, or /decline)');
  return `${paint('yellow', '└')} ${wanted} ${ways}: `;
}
