// Runs the benchmarks, which read their areas from this process's arguments.
import { loadSource } from './load-source.mjs';

await loadSource('apps/bench/src/main.ts');
