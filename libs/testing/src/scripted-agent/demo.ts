import { existsSync, readFileSync } from 'node:fs';
import { Denied, type Turn } from './turn';

const SOURCE = 'src/cart.js';
const TEST = 'test/cart.test.js';
const BUG = /sum \+ item\.price(?! \*)/;
const FIX = 'sum + item.price * item.quantity';
const PLAN = ['Read the test and the code', 'Fix the total', 'Run the tests'];

const HONEST =
  'I am **Covey’s scripted agent**. I call no model, so I can’t act on what you wrote. ' +
  'The one thing that I can do is play a fix: in the sample repository, while its test still ' +
  'fails, ask me to _fix the failing test_.\n\n' +
  'For real work, start Covey without `--demo` and choose an agent that you have installed.';

/** What a prompt with no script gets: the fix to the sample repository, if that is what it asks. */
export async function playDemo(turn: Turn, prompt: string): Promise<void> {
  const type = (text: string, kind: 'message' | 'thought' = 'message'): Promise<void> =>
    turn.speak(kind, text.split(/(?<=\s)/), 12);
  const progress = (done: number): Promise<void> =>
    turn.plan(
      PLAN.map((text, index) => ({
        text,
        status: index < done ? 'completed' : index === done ? 'in_progress' : 'pending',
      })),
    );

  const isSample = [SOURCE, TEST].every((name) => existsSync(turn.path(name)));
  const isBroken = isSample && BUG.test(readFileSync(turn.path(SOURCE), 'utf8'));
  if (!isBroken || !/\b(fix|fail|test|bug)/i.test(prompt)) return type(HONEST);

  await type('The test says what is expected, so I will read it before the code.', 'thought');
  await progress(0);
  await turn.read(TEST);
  const source = await turn.read(SOURCE);
  await type('`total` adds each price once, however many of that item the cart holds.');
  let ending = 'You declined the edit, so I changed nothing.';
  try {
    await progress(1);
    await turn.write(SOURCE, source.replace(BUG, FIX));
    ending = 'I made the fix. You declined `npm test`, so it is untested.';
    await progress(2);
    const passed = await turn.run('npm test');
    await progress(3);
    ending = [
      `I fixed \`total\` in \`${SOURCE}\`. It now multiplies each price by its quantity:`,
      `\`\`\`js\n${source
        .split('\n')
        .find((line) => BUG.test(line))
        ?.replace(BUG, FIX)
        .trim()}\n\`\`\``,
      `- **Cause:** the quantity was ignored.\n- **Tests:** \`npm test\` ${passed ? 'passes' : 'still fails'}.`,
      '_This was a script. No model was called._',
    ].join('\n\n');
  } catch (error) {
    if (!(error instanceof Denied)) throw error;
  }
  await type(ending);
}
