import { join } from 'node:path';

/** @type {import('next').NextConfig} */
export default {
  output: 'export',
  turbopack: { root: join(import.meta.dirname, '../..') },
  // The workspace's own type check covers the console, and is much faster.
  typescript: { ignoreBuildErrors: true },
  agentRules: false,
};
