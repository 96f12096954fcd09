import { toFailure } from '@covey/contracts';
import { paint } from '../output';
import { plain } from '../plain-text';
import { onInterrupt } from './interrupt';
import { patiently } from './patience';
import type { Viewer } from './viewer';

/**
 * While work that this command started is shown, Ctrl-C cancels it, also when its request is still
 * on the way. A second Ctrl-C leaves without waiting.
 */
export function cancelOnInterrupt<Work>(
  viewer: Viewer,
  noun: 'job' | 'turn',
  started: Promise<Work>,
  cancel: { request(work: Work): Promise<unknown>; command(work: Work): string },
): Disposable {
  let undelivered = 'It may have started: see `covey session list`.';
  const deliver = async (): Promise<void> => {
    const work = await started;
    undelivered = `The server has not heard of the cancel yet. Run \`${cancel.command(work)}\`.`;
    await patiently(() => cancel.request(work));
    undelivered = '';
  };
  return onInterrupt((earlier) => {
    if (earlier === 0) {
      viewer.note(paint('yellow', `Cancelling the ${noun}. Press Ctrl-C again to stop waiting.`));
      deliver().catch((error: unknown) => viewer.note(plain(toFailure(error).message)));
      return;
    }
    viewer.screen.close();
    viewer.note(undelivered || `The ${noun} is being cancelled.`);
    process.exit(1);
  });
}
