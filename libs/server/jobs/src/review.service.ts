import { CoveyError, type Acceptance, type Job } from '@covey/contracts';
import { HostCalls, hostOffline } from '@covey/server/hosts';
import type { Person } from '@covey/server/platform';
import { TimelineService, type Blob, type SessionChange } from '@covey/server/sessions';
import { Injectable } from '@nestjs/common';
import type { JobRow } from './job-row';
import { updateJob } from './job-writes';
import { JobsService } from './jobs.service';
import { requireUnreviewed } from './session-observer';

@Injectable()
export class ReviewService {
  constructor(
    private readonly jobs: JobsService,
    private readonly timeline: TimelineService,
    private readonly calls: HostCalls,
  ) {}

  /** Stored with the job, so it can be read while the machine is away. */
  async diff(actor: Person, id: string): Promise<Blob> {
    const { sessionId, changes, workspace } = await this.jobs.get(actor, id);
    if (!changes) {
      const why =
        workspace?.kind === 'in_place'
          ? 'The folder has no git, so the job changed its files in place and has no diff.'
          : 'The job has no diff yet. It gets one when its agent stops.';
      throw new CoveyError('wrong_state', why);
    }
    const { blobId, text } = changes.diff;
    if (blobId) return this.timeline.blob(actor, sessionId, blobId);
    return { data: Buffer.from(text), mimeType: null };
  }

  accept(actor: Person, id: string): Promise<Job> {
    return this.review(actor, id, 'accepted');
  }

  reject(actor: Person, id: string): Promise<Job> {
    return this.review(actor, id, 'rejected');
  }

  private review(actor: Person, id: string, review: 'accepted' | 'rejected'): Promise<Job> {
    return this.jobs.edit(actor, id, async (change, job) => {
      if (job.review === review) return;
      requireUnreviewed(job);
      if (job.step !== 'done') {
        throw new CoveyError('wrong_state', 'The job has not ended. Wait for it, or cancel it.');
      }
      // The lock is held through the merge, so that feedback can't change what is being merged.
      const acceptance = review === 'accepted' ? await this.merge(change, job) : undefined;
      await updateJob(change, { review, acceptance });
      change.append({ type: 'job.reviewed', jobId: id, review });
      change.audit('job.review', { jobId: id, review }, actor.id);
      if (change.session.lastCommand > 0 && !job.inPlace) {
        change.command({ type: 'discard', deleteBranch: review === 'rejected' });
      }
    });
  }

  private async merge(
    { tx, session }: SessionChange,
    job: JobRow,
  ): Promise<Acceptance | undefined> {
    const host = await tx.host.findUniqueOrThrow({ where: { id: session.hostId } });
    // It ended without its machine, which has yet to save the work.
    if (session.phase !== 'stopped') throw hostOffline(host);
    if (job.workspace?.kind === 'in_place') return undefined;
    if (!job.changes) {
      throw new CoveyError(
        'wrong_state',
        'The job left no work to accept. Retry it, or reject it.',
      );
    }
    const title = session.title ?? job.id;
    return this.calls.call(host, 'accept', { jobId: job.id, dir: session.dir, title });
  }
}
