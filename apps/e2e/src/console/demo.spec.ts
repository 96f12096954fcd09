import { ConsoleFixture, press, sees } from './console-fixture';

const covey = new ConsoleFixture({ serverEnv: { COVEY_DEMO: '1' } });

it('says that it is the demo, and offers the machine’s one folder', async () => {
  const page = await covey.open('/jobs');
  await sees(page, /^This is the demo/);
  await press(page, 'New job');
  const { items } = await covey.stack.admin.client.listHosts();
  const folder = page.getByLabel('Folder', { exact: true });
  expect([await folder.inputValue()]).toEqual(items[0].info.folders);
});
