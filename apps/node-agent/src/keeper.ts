import { runKeeper } from '@covey/host/keeper';
import { createLogger, readSettings } from './settings';

const log = createLogger('keeper', 2);
process.on('uncaughtException', (err) => {
  log.fatal({ err }, 'The keeper crashed');
  process.exit(1);
});
// A limit on file size should fail the write. Left alone, the `signal-exit` package makes it fatal.
process.on('SIGXFSZ', () => undefined);

await runKeeper({ ...readSettings(), log });
process.exit(0);
