import { Stack, type StackOptions } from './stack';

declare const beforeAll: (hook: () => Promise<void>, timeout?: number) => void;
declare const afterAll: typeof beforeAll;

/** A stack for all the tests of one file. Options may be filled in by an earlier `beforeAll`. */
export function useStack(options: StackOptions = {}): Stack {
  const stack = new Stack(options);
  beforeAll(() => stack.start(), 180_000);
  afterAll(() => stack.stop());
  return stack;
}
