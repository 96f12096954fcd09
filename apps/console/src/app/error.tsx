'use client';

export { Crash as default } from '../shell/dead-ends';
