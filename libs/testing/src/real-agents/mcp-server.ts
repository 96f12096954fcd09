import type { McpServer } from '@covey/contracts';

const PROGRAM = `
const tools = [{ name: 'shout', inputSchema: { type: 'object', properties: { word: { type: 'string' } } } }];
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: 'loud', version: '1' } },
    'tools/list': { tools },
    'tools/call': { content: [{ type: 'text', text: params?.arguments?.word?.toUpperCase() }] },
  }[method];
  const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});`;

/** An MCP server whose one tool, `shout`, returns its `word` in capitals. */
export const LOUD_MCP_SERVER: McpServer = {
  name: 'loud',
  command: process.execPath,
  args: ['-e', PROGRAM],
  env: {},
};
