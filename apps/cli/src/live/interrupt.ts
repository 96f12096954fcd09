import { write } from '../output';

/** `npx` passes on a Ctrl-C that the terminal has already delivered. */
const ECHO_MS = 500;

/** Calls `handle` for each Ctrl-C, with how many came before it, until the result is disposed. */
export function onInterrupt(handle: (earlier: number) => void): Disposable {
  let last = -Infinity;
  let earlier = 0;
  const listener = (): void => {
    if (performance.now() - last < ECHO_MS) return;
    last = performance.now();
    // What is written next covers the terminal's own "^C".
    if (process.stderr.isTTY) write(process.stderr, '\r');
    handle(earlier++);
  };
  process.on('SIGINT', listener);
  return { [Symbol.dispose]: () => void process.off('SIGINT', listener) };
}
