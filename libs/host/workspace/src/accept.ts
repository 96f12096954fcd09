import type { Acceptance } from '@covey/contracts';

export declare function acceptJob(job: {
  home: string;
  jobId: string;
  dir: string;
  title: string;
}): Promise<Acceptance>;
