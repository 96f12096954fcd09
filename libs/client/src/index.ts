export * from './client';
export * from './stream';
