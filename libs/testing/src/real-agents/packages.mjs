import { basename, join } from 'node:path';

/** The agents that the tests drive, from their makers' packages. */
export const PACKAGES = {
  claude: '@anthropic-ai/claude-code@2.1.358',
  codex: '@openai/codex@0.177.4',
  gemini: '@google/gemini-cli@0.72.0',
};

/** @returns {string} */
export function toolsFolder() {
  const tools = process.env.COVEY_TOOLS;
  if (!tools) throw new Error('COVEY_TOOLS is not set. Run the tests with `npm test`.');
  return tools;
}

/**
 * @param {string} spec
 * @returns {string}
 */
export function packageFolder(spec) {
  return join(toolsFolder(), 'test-agents', basename(spec).replace('@', '-'));
}
