import { Redis, type RedisOptions } from 'ioredis';
import type { Config } from './config';
import type { Log } from './log';

/** Reconnects for ever, and logs each outage once. */
export function connectRedis(config: Config, log: Log, options: RedisOptions): Redis {
  const redis = new Redis(config.redisUrl, {
    retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
    ...options,
  });
  let reported = false;
  redis.on('ready', () => (reported = false));
  redis.on('error', (error: Error) => {
    if (!reported) log.warn('Redis does not answer', { reason: error.message });
    reported = true;
  });
  return redis;
}
