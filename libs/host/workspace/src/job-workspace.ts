import type { CommandResult } from '@covey/contracts';
import type { Reporter } from '@covey/host/machine';

export interface JobWorkspaceOptions {
  home: string;
  jobId: string;
  title: string;
  dir: string;
  env: NodeJS.ProcessEnv;
  reporter: Reporter;
}

export declare class JobWorkspace {
  constructor(options: JobWorkspaceOptions);
  reserve(): Promise<{ cwd: string; root: string; env: NodeJS.ProcessEnv }>;
  prepare(signal: AbortSignal): Promise<void>;
  check(commands: string[] | null, signal: AbortSignal): Promise<CommandResult[]>;
  save(): Promise<void>;
  discard(options: { deleteBranch: boolean }): Promise<void>;
}
