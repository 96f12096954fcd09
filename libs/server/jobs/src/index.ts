export * from './jobs.module';
export * from './reconciler';
