export { acceptJob } from './accept';
export { inspectFolder } from './folder';
export { JobWorkspace, type JobWorkspaceOptions } from './job-workspace';
