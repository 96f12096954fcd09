import { AgentName, CoveyError, Text } from '@covey/contracts';
import { homePaths, readIfPresent, writePrivateFile } from '@covey/host/machine';
import * as z from 'zod';

const CustomAgent = z.strictObject({
  name: AgentName,
  command: z.array(Text).refine(([program]) => program, 'needs a program'),
  scripted: z.boolean().optional(),
});
export type CustomAgent = z.infer<typeof CustomAgent>;

const AgentsFile = z.strictObject({ agents: z.array(CustomAgent) });

export function readCustomAgents(home: string): CustomAgent[] {
  const path = homePaths(home).agentsFile;
  const text = readIfPresent(path);
  try {
    return text === undefined ? [] : AgentsFile.parse(JSON.parse(text)).agents;
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
    throw new CoveyError('invalid_request', `${path} is not valid. Fix or remove it.\n${reason}`);
  }
}

/** Replaces an entry of the same name. */
export async function addAgent(home: string, agent: CustomAgent): Promise<void> {
  const { data, error } = CustomAgent.safeParse(agent);
  if (error) throw new CoveyError('invalid_request', z.prettifyError(error));
  write(home, [...readCustomAgents(home).filter(({ name }) => name !== data.name), data]);
}

export async function removeAgent(home: string, name: string): Promise<void> {
  const agents = readCustomAgents(home);
  const kept = agents.filter((agent) => agent.name !== name);
  if (kept.length === agents.length) {
    throw new CoveyError('not_found', `No agent "${name}" was added on this machine.`);
  }
  write(home, kept);
}

function write(home: string, agents: CustomAgent[]): void {
  writePrivateFile(homePaths(home).agentsFile, `${JSON.stringify({ agents }, null, 2)}\n`);
}
