import type { Prisma } from '@covey/server/platform';
import type { SessionChange } from '@covey/server/sessions';
import { resumesAt, stateOf, type JobRow, type SlimJobRow } from './job-row';
import { holdsPrompts, type JobState } from './job-state';

// A job changes only under its session's lock, so these all take a change to that session.

export async function jobOf({ tx, session }: SessionChange): Promise<JobRow> {
  return (await tx.job.findUniqueOrThrow({ where: { sessionId: session.id } })) as JobRow;
}

export async function updateJob(
  change: SessionChange,
  data: Prisma.JobUpdateManyMutationInput,
): Promise<void> {
  await change.tx.job.updateMany({ where: { sessionId: change.session.id }, data });
  change.noticeable = true;
}

/** Stores the reconciler's state, and tells the timeline when the status has moved. */
export async function saveState(
  change: SessionChange,
  job: SlimJobRow,
  state: JobState,
  data: Prisma.JobUpdateManyMutationInput = {},
): Promise<void> {
  const { status, step, ...progress } = state;
  const endedAt = step === 'done' ? (job.endedAt ?? new Date()) : null;
  await updateJob(change, { ...data, status, step, progress, endedAt });

  change.session.held = holdsPrompts(state);

  const before = stateOf(job);
  const { attempt, waitingFor, error } = state;
  if (status === before.status && attempt === before.attempt && waitingFor === before.waitingFor)
    return;
  change.append({
    type: 'job.status',
    jobId: job.id,
    status,
    attempt,
    waitingFor,
    resumesAt: resumesAt(state),
    error,
  });
}
