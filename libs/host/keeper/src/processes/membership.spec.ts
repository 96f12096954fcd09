import { markVariable, membersOf } from './membership';
import { parsePs, readProcessTable } from './process-table';

const KEEPER = 100;
const row = (pid, fields) => ({
  pid,
  parent: 1,
  group: pid,
  started: 'now',
  environment: '',
  ...fields,
});
const marked = (mark) => `HOME=/h\0${markVariable(mark)}=1\0`;

test.each([
  ['a child of the keeper', { parent: KEEPER }, true],
  ['an orphan in the keeper’s group', { group: KEEPER }, true],
  ['a child of the agent', { parent: 101 }, true],
  ['an orphan in the agent’s group', { group: 101 }, true],
  ['a daemon with the mark', { environment: marked('42') }, true],
  ['a daemon with a dead keeper’s mark', { environment: marked('41') }, true],
  ['a daemon that cleared its environment', { lockLimit: '42' }, true],
  [
    'a process of a Covey that the session started',
    { environment: marked('42') + marked('7') },
    true,
  ],
  ['a process that was seen before', { pid: 300, started: 'then' }, true],
  ['a new process with the pid of one seen before', { pid: 300 }, false],
  ['another session’s process', { environment: marked('421'), lockLimit: '421' }, false],
  ['a shell in which the user set the session’s id', { environment: 'COVEY_SESSION_ID=s' }, false],
  ['a process in a group that a member has only joined', { group: 50 }, false],
])('%s', (_name, fields, isMember) => {
  const subject = row(200, fields);
  const table = [
    subject,
    row(1, { parent: 0 }),
    row(KEEPER, { environment: marked('42') }),
    row(101, { parent: KEEPER }),
    row(102, { group: 50, environment: marked('42') }),
  ];
  const members = membersOf(table, { marks: ['41', '42'], seen: { 300: 'then' } }, KEEPER);
  expect(new Set(members.map(({ pid }) => pid))).toEqual(
    new Set([101, 102, ...(isMember ? [subject.pid] : [])]),
  );
});

test('the process table has this process, with a start time that does not change', async () => {
  const self = async () => (await readProcessTable()).find(({ pid }) => pid === process.pid);
  const first = await self();
  expect(first).toMatchObject({
    parent: process.ppid,
    environment: expect.stringContaining('PATH='),
  });
  expect((await self()).started).toBe(first.started);
});

test('a listing from ps is read, less its zombies', () => {
  const listing = [
    '    1     0     1 Ss   Mon Jan  4 08:00:01 2027     /sbin/launchd',
    '  512     1   510 Z+   Mon Jan  4 09:00:00 2027     <defunct>',
    '99998   512   510 S    Tue Jan 12 10:20:30 2027     sleep 999 A=b c COVEY_MARK_42=1',
  ].join('\n');
  expect(parsePs(listing)).toMatchObject([
    { pid: 1, parent: 0, group: 1 },
    {
      pid: 99998,
      parent: 512,
      group: 510,
      started: 'Tue Jan 12 10:20:30 2027',
      environment: expect.stringContaining('COVEY_MARK_42=1'),
    },
  ]);
});
