import { LIMITS, type CommandResult } from '@covey/contracts';
import type { Prompt, SessionChange, StoredImage } from '@covey/server/sessions';
import type { JobRow } from './job-row';

/** A fence longer than any run of backticks inside, so that the output can't end it. */
function fenced(text: string): string {
  const longest = Math.max(2, ...[...text.matchAll(/`+/g)].map(([run]) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

export function checkReport({ command, exitCode, output }: CommandResult): string {
  const ending = exitCode === null ? 'was ended by a signal' : `exited with ${exitCode}`;
  return [
    `A check of your work failed. This command ${ending}:`,
    fenced(command),
    output.blobId ? 'The end of its output:' : 'Its output:',
    fenced(output.text),
    'Fix the cause. The checks run again when you have finished.',
  ].join('\n\n');
}

/** What starts an attempt: the job's own prompt at first, and later a request to go on. */
export async function attemptPrompt({ tx, session }: SessionChange, job: JobRow): Promise<Prompt> {
  const { resumeReason } = job.progress;
  const latest = resumeReason
    ? await tx.turn.findFirst({
        where: { sessionId: session.id, origin: 'person' },
        orderBy: { promptSeq: 'desc' },
      })
    : null;
  if (!latest) {
    return { text: job.prompt, images: job.images, origin: 'person', authorId: job.ownerId };
  }
  // An agent that never started has nothing to go on from.
  if (!session.conversationId) {
    return { text: job.prompt, images: job.images, origin: 'retry', authorId: null };
  }
  const text = [
    `Your work on this task was interrupted: ${resumeReason?.slice(0, LIMITS.previewBytes).toWellFormed()}`,
    'The files are as you left them. Go on until it is done. The request was:',
    latest.text,
  ].join('\n\n');
  return { text, images: latest.images as StoredImage[], origin: 'retry', authorId: null };
}
