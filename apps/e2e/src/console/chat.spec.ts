import { eventually, script, type Step } from '@covey/testing';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ConsoleFixture, idInAddress, press, sees, send } from './console-fixture';

const covey = new ConsoleFixture();

async function openSession(...turns: Step[][]) {
  const { admin, machine } = covey.stack;
  const repo = machine.repo();
  const prompt = script(...turns);
  const { id } = await admin.client.startSession({ agent: 'scripted', dir: repo.dir, prompt });
  const page = await covey.open(`/session?id=${id}`);
  return { id, repo, page, chat: page.getByRole('region', { name: 'Conversation' }) };
}

/** A PNG of noise, which does not compress. */
async function noise(page, side) {
  const url = await page.evaluate((width) => {
    const canvas = Object.assign(document.createElement('canvas'), { width, height: width });
    const pixels = new ImageData(width, width);
    let seed = 1;
    pixels.data.forEach((_, n) => (pixels.data[n] = (seed = (seed * 48271) % 2147483647) & 255));
    canvas.getContext('2d').putImageData(pixels, 0, 0);
    return canvas.toDataURL();
  }, side);
  return {
    name: 'noise.png',
    mimeType: 'image/png',
    buffer: Buffer.from(url.split(',')[1], 'base64'),
  };
}

it('starts a session, and goes through an approval, a question and queued prompts', async () => {
  const { admin, machine } = covey.stack;
  const repo = machine.repo(undefined, '购物 cart');
  const page = await covey.open('/sessions');
  await press(page, 'New session');
  await page
    .getByLabel('First prompt')
    .fill(
      script(
        [
          { write: 'greeting.js', content: 'export const greeting = "hello";\n' },
          { question: 'Which colour?', choices: ['Teal', 'Ochre'] },
          { usage: { input: 1200, output: 300, costUsd: 0.25 } },
        ],
        [{ say: 'The second turn.' }],
      ),
    );
  await press(page, 'Browse');
  await press(page, /购物 cart/);
  await page.getByLabel('Permissions').selectOption('ask');
  await press(page, 'Start session');

  const approval = page.getByRole('region', { name: 'Approval needed' });
  await sees(approval, 'export const greeting = "hello";');
  await sees(page, 'Scripted agent');
  await send(page, 'Never mind');
  await send(page, 'Go on');
  const queue = page.getByRole('list', { name: 'Queued prompts' });
  await press(queue.getByRole('listitem').filter({ hasText: 'Never mind' }), 'Cancel this prompt');
  await sees(page, 'Not sent');

  await press(approval, /^Allow/);
  await sees(page, 'Allowed');
  await page.getByLabel('Ochre').check();
  await press(page, 'Answer');
  await sees(page, 'The second turn.');
  await sees(page, /^\$0\.25/);

  expect(repo.read('greeting.js')).toContain('hello');
  expect(await queue.count()).toBe(0);
  expect(await admin.messages(idInAddress(page))).toEqual(['Ochre', 'The second turn.']);
});

it('sends a small image as it is, scales a large one down, and refuses another file', async () => {
  const { id, page } = await openSession([{ say: 'Ready.' }], [{ say: 'Seen.' }]);
  await sees(page, 'Ready.');
  const [small, large] = [await noise(page, 20), await noise(page, 1200)];
  expect(large.buffer.length).toBeGreaterThan(4 * 1024 * 1024);
  const broken = { name: 'broken.png', mimeType: 'image/png', buffer: Buffer.from('text') };
  await page.locator('input[type=file]').setInputFiles([small, large, broken]);
  await sees(page, /broken.png was not attached/);
  await send(page, 'Look');
  await sees(page, 'Seen.');

  const { client } = covey.stack.admin;
  const { images } = (await covey.stack.admin.events(id, 'prompt')).at(-1);
  expect(images.map(({ mimeType }) => mimeType)).toEqual(['image/png', 'image/jpeg']);
  const stored = await client.getBlob({ id, blobId: images[0].blobId });
  expect(Buffer.from(await stored.arrayBuffer()).equals(small.buffer)).toBe(true);
  const shown = page.getByAltText('Attached image 2');
  expect(await shown.evaluate((image) => image.decode().then(() => image.naturalWidth))).toBe(1200);
});

it('takes an image that is pasted, and one that is dropped anywhere on the page', async () => {
  const { id, repo, page } = await openSession([{ say: 'Ready.' }], [{ say: 'Seen.' }]);
  await sees(page, 'Ready.');
  const { buffer } = await noise(page, 20);
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate(
    (bytes) => {
      const png = new Blob([new Uint8Array(bytes)], { type: 'image/png' });
      return navigator.clipboard.write([new ClipboardItem({ 'image/png': png })]);
    },
    [...buffer],
  );
  await page.getByLabel('Prompt', { exact: true }).press('ControlOrMeta+V');
  await page.getByAltText('image.png').waitFor();

  const file = join(repo.dir, 'dropped.png');
  writeFileSync(file, buffer);
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files: [file], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await devtools.send('Input.dispatchDragEvent', { type, x: 640, y: 300, data });
  }
  await page.getByAltText('dropped.png').waitFor();
  await send(page, 'Look');
  await sees(page, 'Seen.');
  expect((await covey.stack.admin.events(id, 'prompt')).at(-1).images).toHaveLength(2);
});

it('answers with several choices, a number and a no, each in its own type', async () => {
  const fields = {
    sizes: { type: 'array', title: 'Sizes', items: { type: 'string', enum: ['S', 'M', 'L'] } },
    count: { type: 'number', title: 'How many' },
    gift: { type: 'boolean', title: 'Gift wrap' },
    note: { type: 'string', title: 'Note' },
  };
  const { id, page, chat } = await openSession([
    { form: 'What to order?', fields, required: ['sizes', 'count', 'gift'] },
  ]);
  await page.getByLabel('How many').fill('0');
  await page.getByLabel('No', { exact: true }).check();
  await press(page, 'Answer');
  await page.getByLabel('S', { exact: true }).check();
  await page.getByLabel('L', { exact: true }).check();
  await press(page, 'Answer');
  await sees(page, 'Answered');

  expect(await chat.getByRole('definition').allTextContents()).toEqual(['S and L', '0', 'No']);
  const { text } = await covey.stack.admin.event(id, 'message');
  expect(JSON.parse(text)).toEqual({ sizes: ['S', 'L'], count: 0, gift: false });
});

it('remembers an answer for the project’s next session', async () => {
  const { admin } = covey.stack;
  const steps = [{ run: 'echo remembered' }, { say: 'End.' }];
  const { repo, page } = await openSession(steps);
  await page.getByLabel('Remember the answer').selectOption('project');
  await sees(page, /will also hold for later requests that match echo/);
  await press(page, 'Allow');
  await sees(page, 'End.');

  const prompt = script(steps);
  const { id } = await admin.client.startSession({ agent: 'scripted', dir: repo.dir, prompt });
  expect(await admin.event(id, 'permission.decided')).toMatchObject({
    decision: 'allow',
    by: 'rule',
  });
});

it('downloads a large output, and shows half a message after a reload', async () => {
  const { id, page, chat } = await openSession([
    { output: 2_100_000 },
    { say: 'Half of it' },
    { waitFor: 'never' },
  ]);
  await sees(chat, 'Half of it');
  await page.reload();
  await sees(chat, 'Half of it');
  expect(await covey.stack.admin.messages(id)).toEqual([]);

  await press(page, /Read a long log/);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download all (2 MB)' }).click();
  expect(statSync(await (await download).path()).size).toBe(2_100_000);
});

it('starts from a profile, and changes the model while the agent runs or is stopped', async () => {
  const { admin, machine } = covey.stack;
  const settings = { agent: 'scripted', model: 'scripted-large', permissions: 'ask' };
  await admin.client.saveProfile({ name: 'careful', settings });
  const page = await covey.open('/sessions');
  const chat = page.getByRole('region', { name: 'Conversation' });
  await press(page, 'New session');
  await page.getByLabel('First prompt').fill(script(...Array(3).fill([{ echo: 'model' }])));
  await page.getByLabel('Folder', { exact: true }).fill(machine.repo().dir);
  await page.getByLabel('Model').fill('meant-for-another-agent');
  await page.getByLabel('Agent', { exact: true }).selectOption('careful (follows a script)');
  expect(await page.getByLabel('Permissions').inputValue()).toBe('ask');
  await press(page, 'Start session');
  await sees(chat, 'scripted-large');
  await sees(page, 'Profile careful');

  const model = page.getByLabel('Model');
  async function choose(name) {
    await Promise.all([
      page.waitForResponse((response) => response.request().method() === 'PATCH'),
      model.selectOption(name),
    ]);
    expect(await model.inputValue()).toBe(name);
    await send(page, 'Which model?');
  }
  await choose('scripted-small');
  await sees(chat, 'scripted-small');
  await press(page, 'Stop');
  await sees(page, 'Session stopped');
  await choose('scripted-large');
  await chat.getByText('scripted-large').nth(1).waitFor();
});

it('shows an approval as granted only once the machine has it, and tells a late answerer', async () => {
  const { machine } = covey.stack;
  const { id, page } = await openSession([
    { run: 'echo one' },
    { run: 'echo one' },
    { say: 'End.' },
  ]);
  const late = await covey.open(`/session?id=${id}`);
  const held = Promise.withResolvers();
  await late.route('**/answer', (route) => held.promise.then(() => route.continue()));
  await press(late, /^(Deny|Reject)/);

  await machine.nodeAgent.stop();
  await page.getByLabel('Remember the answer').selectOption('session');
  await press(page, /^Allow/);
  await sees(page, /Waiting for the machine to confirm/);
  held.resolve();
  await sees(late, /your answer was not used/);
  expect(await page.getByText('Allowed', { exact: true }).count()).toBe(0);

  await machine.start();
  await sees(page, 'Allowed');
  await sees(page, 'End.');
  expect(await covey.stack.admin.events(id, 'approval.requested')).toHaveLength(1);
});

it('catches up after the API is killed, and keeps what was typed', async () => {
  const { api } = covey.stack;
  const { repo, page, chat } = await openSession([
    { say: 'Before.' },
    { think: 'Waiting.' },
    { waitFor: 'go' },
    { say: 'During.' },
    { write: 'written', content: 'x' },
    { say: 'After.' },
  ]);
  await sees(chat, 'Before.');
  await api.kill();
  await sees(page, /Connection lost/);
  const box = page.getByLabel('Prompt', { exact: true });
  await box.fill('Typed in the dark');
  await box.press('Enter');
  await sees(page, /does not answer/);
  repo.write({ go: '' });
  await eventually('the agent to go on', () => repo.read('written'));

  await api.start();
  await sees(chat, 'After.');
  await sees(page, 'Ready');
  expect((await chat.innerText()).match(/Before|During|After/g)).toEqual([
    'Before',
    'During',
    'After',
  ]);
  expect(await page.getByText(/Connection lost/).count()).toBe(0);

  const sentOnWaking = await page.evaluate(() => {
    const sent = [];
    WebSocket.prototype.send = (message) => sent.push(JSON.parse(message).type);
    document.dispatchEvent(new Event('visibilitychange'));
    window.dispatchEvent(new Event('online'));
    return sent;
  });
  expect(sentOnWaking).toEqual(['ping', 'ping']);

  await page.reload();
  expect(await box.inputValue()).toBe('Typed in the dark');
});

it('changes settings, cancels a turn, stops and restarts', async () => {
  const { client } = covey.stack.admin;
  const { id, page } = await openSession([{ waitFor: 'never' }], [{ echo: 'mode' }]);
  await sees(page, 'Working…');
  await press(page, 'Cancel this turn');
  await sees(page, 'Turn cancelled');
  await page.getByLabel('Permissions').selectOption('ask');
  await page.getByLabel('Mode', { exact: true }).selectOption('plan');
  await eventually('the settings', async () => {
    const { permissions, settings } = await client.getSession({ id });
    return permissions === 'ask' && settings.mode === 'plan';
  });
  await press(page, 'Stop');
  await sees(page, 'Session stopped');
  await press(page, 'Restart the agent');
  await sees(page, 'Conversation resumed');
  await send(page, 'Which mode?');
  await sees(page.getByRole('region', { name: 'Conversation' }), 'plan');
  expect((await client.getSession({ id })).error).toBeNull();
});

it('keeps an agent’s HTML, images and links harmless', async () => {
  const html = '<script>window.ran = 1</script><img src="/x" onerror="window.ran = 1">';
  const markdown = [
    html,
    '![pixel](http://127.0.0.1:9/pixel.png) ![local](/api/v1/me)',
    '[script](javascript:window.ran=1) [data](data:text/html,x) [inside](/sign-in#token)',
    '[bare](//example.com) [docs](https://example.com/docs)',
    '```js\nconst tag = "</code><b>bold</b>";\n```',
  ].join('\n\n');
  const { page, chat } = await openSession([
    { say: markdown },
    { say: '[a](*b ', repeat: 10_000 },
    { say: '>', repeat: 10_000 },
    { write: '<b>name<b>.html', content: html },
    { say: 'End.' },
  ]);
  await sees(chat, 'End.');
  await chat.locator('.hljs-keyword').first().waitFor();

  expect(await chat.innerText()).toContain(html);
  expect(await chat.innerText()).toContain('<b>name<b>.html');
  expect(await chat.locator('script, img, b').count()).toBe(0);
  expect(await chat.locator('a').evaluateAll((all) => all.map((a) => [a.href, a.rel]))).toEqual([
    ['http://127.0.0.1:9/pixel.png', 'noopener noreferrer nofollow'],
    ['https://example.com/docs', 'noopener noreferrer nofollow'],
  ]);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});

it('shows the end of a long session, and follows it only while the reader is there', async () => {
  const { repo, page, chat } = await openSession([
    ...Array.from({ length: 200 }, (_, n) => ({ say: `Line ${n}` })),
    { output: 40_000 },
    { waitFor: 'go' },
    { stream: 1500 },
    { say: 'End.' },
  ]);
  const position = () =>
    chat.evaluate((view) => ({
      top: view.scrollTop,
      gap: view.scrollHeight - view.clientHeight - view.scrollTop,
    }));
  await sees(chat, 'Read a long log');
  await eventually('the view to be at the end', async () => (await position()).gap < 2);
  expect(await chat.getByText('Line 100', { exact: true }).count()).toBe(0);

  await chat.evaluate((view) => view.scrollTo(0, 300));
  await sees(page, 'Jump to latest');
  repo.write({ go: '' });
  await sees(chat, 'End.');
  expect((await position()).top).toBe(300);

  await press(page, /^Show earlier/);
  await sees(chat, 'Line 100');
  await press(page, 'Jump to latest');
  await eventually('the view to be at the end', async () => (await position()).gap < 2);

  await press(page, /Read a long log/);
  await press(page, 'Show all (40 kB)');
  const output = chat.locator('pre').last();
  await eventually('all the output', async () => (await output.textContent()).length === 40_000);
});
