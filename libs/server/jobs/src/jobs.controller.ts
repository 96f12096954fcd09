import type { Job, JobSummary, List, ParsedInput } from '@covey/contracts';
import { Endpoint, type Person } from '@covey/server/platform';
import { download } from '@covey/server/sessions';
import { Controller, type StreamableFile } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { JobsService } from './jobs.service';
import { ReviewService } from './review.service';

@Controller()
export class JobsController {
  constructor(
    private readonly jobs: JobsService,
    private readonly reviews: ReviewService,
  ) {}

  @Endpoint
  submitJob(actor: Person, request: ParsedInput<'submitJob'>): Promise<Job> {
    return this.jobs.submit(actor, request);
  }

  @Endpoint
  listJobs(actor: Person, query: ParsedInput<'listJobs'>): Promise<List<JobSummary>> {
    return this.jobs.list(actor, query);
  }

  @Endpoint
  getJob(actor: Person, { id }: ParsedInput<'getJob'>): Promise<Job> {
    return this.jobs.get(actor, id);
  }

  @Endpoint
  cancelJob(actor: Person, { id }: ParsedInput<'cancelJob'>): Promise<Job> {
    return this.jobs.cancel(actor, id);
  }

  @Endpoint
  retryJob(actor: Person, { id }: ParsedInput<'retryJob'>): Promise<Job> {
    return this.jobs.retry(actor, id);
  }

  @Endpoint
  sendFeedback(actor: Person, { id, ...prompt }: ParsedInput<'sendFeedback'>): Promise<Job> {
    return this.jobs.feedback(actor, id, prompt);
  }

  @Endpoint
  async getJobDiff(
    actor: Person,
    { id }: ParsedInput<'getJobDiff'>,
    reply: FastifyReply,
  ): Promise<StreamableFile> {
    return download(await this.reviews.diff(actor, id), reply);
  }

  @Endpoint
  acceptJob(actor: Person, { id }: ParsedInput<'acceptJob'>): Promise<Job> {
    return this.reviews.accept(actor, id);
  }

  @Endpoint
  rejectJob(actor: Person, { id }: ParsedInput<'rejectJob'>): Promise<Job> {
    return this.reviews.reject(actor, id);
  }
}
