import { failureOfError, failureOfStop, failureOfText } from './failures';

const agent = { title: 'Agent', signIn: { fix: 'agent login' } };

it.each([
  [{ code: -32603, message: 'API Error: 400 max_tokens is 4290' }, 'model_failed'],
  [
    { code: -32603, message: 'Internal error', data: { details: '429 Too Many Requests' } },
    'usage_limit',
  ],
  [{ code: -32603, message: 'Try later', data: { errorKind: 'rate_limit' } }, 'usage_limit'],
  [
    { code: -32603, message: 'Internal error', data: { errorKind: 'transport_lost' } },
    'agent_failed',
  ],
  [
    { code: 400, message: 'API key not valid. Please pass a valid API key.' },
    'agent_not_signed_in',
  ],
])('reads %j as %s', (error, code) => {
  expect(failureOfError(agent, error, 'model_failed').code).toBe(code);
});

it.each([
  ['Usage limit. Your quota will reset after 2h3m4s.', 7384],
  ['Quota exceeded. Please retry in 34.5s.', 34.5],
])('finds the reset time in %j', (text, seconds) => {
  const before = Date.now();
  const from = Date.parse(failureOfText(agent, text).resetsAt) - seconds * 1000;
  expect(from).toBeGreaterThanOrEqual(before);
  expect(from).toBeLessThanOrEqual(Date.now());
});

it('gives no reset time where the agent gave none', () => {
  expect(failureOfText(agent, 'Rate limit. Retry in a while.')).not.toHaveProperty('resetsAt');
});

it.each([
  ['end_turn', false, undefined],
  ['cancelled', true, undefined],
  ['cancelled', false, 'agent_failed'],
  ['refusal', false, 'model_failed'],
  ['max_tokens', false, 'model_failed'],
])('judges the stop reason %s, with a denial: %s', (reason, hadDenial, code) => {
  expect(failureOfStop(agent, reason, hadDenial)?.code).toBe(code);
});
