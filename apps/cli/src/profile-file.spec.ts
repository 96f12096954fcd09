import { parseProfile } from './profile-file';

const settings = { agent: 'claude', limits: { retries: 1 } };

test.each([
  ['YAML', '# Ours\nagent: claude\nlimits:\n  retries: 1\n'],
  [
    'YAML with CRLF and an empty setting',
    '---\r\nagent: claude\r\nmodel:\r\nlimits: { retries: 1 }\r\n',
  ],
  ['JSON with tabs', JSON.stringify(settings, null, '\t')],
  ['the output of `profile show --json`', JSON.stringify({ id: 'p', name: 'ours', settings })],
])('reads %s', (_name, text) => {
  expect(parseProfile(text, 'p.yaml')).toEqual(settings);
});

test.each([
  ['nothing', '', 'p.yaml must hold settings'],
  ['a list', '- agent: claude', 'p.yaml must hold settings'],
  ['a setting given twice', 'agent: a\nagent: b\n', 'line 2'],
  ['two documents', 'agent: a\n---\nagent: b\n', 'multiple documents'],
])('refuses %s', (_name, text, message) => {
  expect(() => parseProfile(text, 'p.yaml')).toThrow(message);
});
