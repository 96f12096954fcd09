import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { cleanEnv, program } from '@covey/testing';

interface Message {
  id?: number;
  result?: { sessionId?: string };
  params?: { update?: { content?: { text?: string } } };
}

/** The floor: starts the scripted agent with nothing in between, and plays one prompt. */
export async function playBare(
  home: string,
  prompt: string,
  onText: (text: string) => void,
): Promise<void> {
  const [node, ...args] = program('scripted-agent');
  const agent = spawn(node, args, {
    cwd: home,
    env: cleanEnv(home),
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const call = (id: number, method: string, params: object): void =>
    void agent.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);

  call(1, 'initialize', { protocolVersion: 1, clientCapabilities: {} });
  createInterface(agent.stdout).on('line', (line) => {
    const { id, result, params } = JSON.parse(line) as Message;
    const text = params?.update?.content?.text;
    if (text) onText(text);
    if (id === 1) call(2, 'session/new', { cwd: home, mcpServers: [] });
    if (id === 2)
      call(3, 'session/prompt', {
        sessionId: result?.sessionId,
        prompt: [{ type: 'text', text: prompt }],
      });
    if (id === 3) agent.kill();
  });
  await once(agent, 'exit');
}
