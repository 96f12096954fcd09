export * from './jobs.module';
export * from './reconciler';
export * from './review.service';
