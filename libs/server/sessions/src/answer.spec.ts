import { checkAnswer } from './answer';

const permission = {
  kind: 'permission',
  options: [
    { id: 'yes', label: 'Yes', kind: 'allow_once' },
    { id: 'no', label: 'No', kind: 'reject_once' },
  ],
  rule: { effect: 'allow', command: 'npm test' },
};
const question = {
  kind: 'question',
  fields: [
    { name: 'db', type: 'choice', required: true, choices: [{ value: 'pg' }] },
    { name: 'size', type: 'number', required: false },
  ],
};

it.each([
  [permission, { decision: 'deny', optionId: 'yes' }, /contradicts/],
  [permission, { decision: 'allow', optionId: 'maybe' }, /yes, no/],
  [{ ...permission, rule: undefined }, { decision: 'allow', remember: 'session' }, /remembered/],
  [question, { decision: 'allow' }, /needs a value for "db"/],
  [question, { decision: 'allow', values: { db: 'mysql' } }, /from: pg/],
  [question, { decision: 'allow', values: { db: 'pg', size: '3' } }, /number/],
  [question, { decision: 'allow', values: { db: 'pg', colour: 'red' } }, /no field "colour"/],
])('refuses an answer that does not fit (%#)', (request, answer, reason) => {
  expect(() => checkAnswer(request, answer)).toThrow(reason);
});

it('remembers a denial as a deny rule, and nothing unasked', () => {
  expect(checkAnswer(permission, { decision: 'deny', remember: 'project' })).toEqual({
    effect: 'deny',
    command: 'npm test',
  });
  expect(checkAnswer(permission, { decision: 'allow', optionId: 'yes' })).toBeUndefined();
  expect(checkAnswer(question, { decision: 'deny' })).toBeUndefined();
});
