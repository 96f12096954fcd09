import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { root } from './places.mjs';

/**
 * A folder of conda packages. It is named after them, so a change of `environment.yml` leaves the
 * programs of a running Covey alone.
 * @typedef {object} Environment
 * @property {string} title
 * @property {string[]} specs
 * @property {string} prefix
 * @property {string} node its Node binary
 * @property {string} marker a file that exists once the install is complete
 */

/**
 * `server` has everything. `client` has only Node, for a machine that runs no database.
 * @param {string} tools
 * @returns {{ server: Environment, client: Environment }}
 */
export function environments(tools) {
  const [, list = ''] = readFileSync(join(root, 'environment.yml'), 'utf8').split('dependencies:');
  const all = list.match(/(?<=^ +- )\S+/gm) ?? [];

  /** @type {(title: string, specs: string[]) => Environment} */
  const describe = (title, specs) => {
    const prefix = join(tools, 'envs', specs.join('_').replace(/[^\w.-]/g, ''));
    const node = join(prefix, 'bin', 'node');
    return { title, specs, prefix, node, marker: join(prefix, '.complete') };
  };
  const onlyNode = all.filter((spec) => spec.startsWith('nodejs'));
  return {
    server: describe('Node, Postgres and Valkey', all),
    client: describe('Node', onlyNode),
  };
}

/**
 * @param {Environment} environment
 * @returns {boolean}
 */
export function isInstalled({ marker, node }) {
  return existsSync(marker) && existsSync(node);
}

/**
 * Installs what is missing. The server's environment also serves a client.
 * @param {string} tools
 * @param {'server' | 'client'} role
 * @returns {Promise<Environment>}
 */
export async function ensureEnvironment(tools, role) {
  const { server, client } = environments(tools);
  const environment = role === 'server' || isInstalled(server) ? server : client;
  if (!isInstalled(environment)) {
    const { provision } = await import('./provision.mjs');
    await provision(environment, tools);
  }
  return environment;
}

/**
 * For build tools and tests, which look for `node` on the PATH. Agents never get this.
 * @param {Environment} environment
 * @returns {NodeJS.ProcessEnv}
 */
export function activated({ prefix }) {
  return { ...process.env, PATH: `${join(prefix, 'bin')}${delimiter}${process.env.PATH}` };
}
