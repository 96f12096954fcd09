import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CoveyError, toFailure } from '@covey/contracts';
import { audienceOfDetached, type Audience, startDetached } from './detach';
import { endOrphans, POLL_MS } from './leftovers';
import { appendLog } from './log-file';
import { lockStack, runningState, stackPath, type StackState } from './state';
import { Supervisor } from './supervisor';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const HOME_CHECK_MS = 1000;

/** What `covey up` or `covey enroll` does with a home. */
export interface Plan<Result> {
  home: string;
  /** With this the supervisor runs in the background, as `covey` with these arguments. */
  detachAs?: string[];
  /** Starts the services, and marks the supervisor ready. */
  start(supervisor: Supervisor): Promise<Result>;
  /** Stands in for `start` when a supervisor is running already. */
  rejoin(state: StackState): Promise<Result>;
  /** Called if the server refuses this machine. To throw is to stop. */
  onRefused(error: CoveyError, supervisor: Supervisor): void;
  show(result: Result, staysInForeground: boolean): void;
}

/** In the foreground this resolves only when everything has stopped again. */
export async function runPlan<Result>(plan: Plan<Result>): Promise<void> {
  mkdirSync(stackPath(plan.home, ''), { recursive: true, mode: 0o700 });
  chmodSync(stackPath(plan.home, ''), 0o700);
  if (plan.detachAs) return plan.show(await startDetached(plan.home, plan.detachAs), false);

  const audience = audienceOfDetached<Result>() ?? terminalAudience(plan);
  try {
    for (;;) {
      const release = lockStack(plan.home);
      if (release) return await supervise(plan, audience).finally(release);
      const state = runningState(plan.home);
      if (state) return audience.ready(await plan.rejoin(state), false);
      // Another supervisor is starting or stopping.
      await sleep(POLL_MS);
    }
  } catch (error) {
    audience.failed(error);
    throw error;
  }
}

function terminalAudience<Result>(plan: Plan<Result>): Audience<Result> {
  return {
    tell: (text) => console.error(text),
    ready(result, staysInForeground) {
      plan.show(result, staysInForeground);
      // A closed pipe or terminal must not end this process before its children.
      for (const stream of [process.stdout, process.stderr]) {
        stream.removeAllListeners('error').on('error', () => undefined);
      }
    },
    failed: () => undefined,
  };
}

async function supervise<Result>(plan: Plan<Result>, audience: Audience<Result>): Promise<void> {
  const { home } = plan;
  await endOrphans(home);
  const supervisor = new Supervisor(home, audience.tell);
  let homeCheck: NodeJS.Timeout | undefined;
  const signalled = new Promise<undefined>((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, () => resolve(undefined));
    // `covey down` finds this process only by its lock and its state file.
    homeCheck = setInterval(() => {
      if (existsSync(stackPath(home, 'lock'))) supervisor.restoreState();
      else resolve(undefined);
    }, HOME_CHECK_MS);
  });
  process.on('uncaughtExceptionMonitor', ({ stack }) =>
    appendLog(home, 'supervisor', `${stack}\n`),
  );

  const starting = plan.start(supervisor).then((result) => ({ result }));
  try {
    const started = await Promise.race([starting, signalled]);
    if (!started) throw new CoveyError('interrupted', 'Covey was stopped before it was ready.');
    audience.ready(started.result, true);

    const refusal = await Promise.race([signalled, supervisor.refused]);
    if (refusal) plan.onRefused(refusal, supervisor);
    await signalled;
    supervisor.say('Stopping Covey…');
  } catch (error) {
    appendLog(home, 'supervisor', `${new Date().toISOString()} ${toFailure(error).message}\n`);
    throw error;
  } finally {
    clearInterval(homeCheck);
    await supervisor.stop();
    // A step that was under way, such as creating the database, must end while the lock is held.
    await starting.catch(() => undefined);
  }
}
