import { CommanderError } from 'commander';
import { CoveyError, type ErrorCode } from '@covey/contracts';
import { paint, progress } from './output';
import { plain } from './plain-text';
import { createProgram } from './program';

const EXIT_FAILURE = 1;
const EXIT_WRONG_CALL = 2;

/** What to do next on a command line, for errors whose source can't know that it is one. */
const NEXT_STEP: Partial<Record<ErrorCode, string>> = {
  unavailable: 'Start it with `covey up`, or sign in to another server with `covey login URL`.',
  unauthenticated: 'Sign in with `covey login URL`, or run `covey up` for this machine’s server.',
};

function explain(error: unknown): number {
  // Commander has already written its message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_WRONG_CALL;
  const message = error instanceof Error ? error.message : String(error);
  progress(`${paint('red', 'error:')} ${plain(message)}`);
  if (!(error instanceof CoveyError)) return EXIT_FAILURE;
  const nextStep = NEXT_STEP[error.code];
  if (nextStep && !message.includes('`covey ')) progress(nextStep);
  return error.code === 'invalid_request' ? EXIT_WRONG_CALL : EXIT_FAILURE;
}

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = explain(error);
}
