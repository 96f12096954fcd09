import { EventEmitter, once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { HostEvent } from '@covey/contracts';
import { createOutputs } from '@covey/host/machine';
import { Repo, scratchFolder } from '@covey/testing';
import { AgentDriver } from './driver/agent-driver';

/** Stands where the keeper does: a home, a worktree inside it, and a record of what is reported. */
export class TestSession {
  readonly folder = scratchFolder();
  readonly home = join(this.folder, 'covey');
  readonly repo = Repo.create(join(this.home, 'worktrees', 'job 一'), { 'a.txt': 'one\n' });
  readonly starting = new AbortController();
  env = { PATH: process.env.PATH, HOME: this.folder };
  events = [];
  deltas = [];
  spec;
  driver;
  /** The person's answer to each approval. With none, the approval waits. */
  person = (_request) => ({ decision: 'allow' });
  recap = 'No recap was set.';
  private readonly blobs = new Map();
  private readonly changes = new EventEmitter();

  constructor(agent) {
    mkdirSync(join(this.home, 'machine'));
    const defaults = { permissions: 'ask', rules: [], mcpServers: [], mcpNeedsApproval: false };
    this.spec = { agent, dir: this.repo.dir, ...defaults };
  }

  /** Starts a new process, which resumes the conversation if there has been one. */
  async start(spec = {}, options = {}) {
    await this.driver?.close();
    this.spec = { ...this.spec, ...spec };
    this.driver = await AgentDriver.spawn({
      places: { home: this.home, tools: this.env.COVEY_TOOLS ?? this.folder, env: this.env },
      spec: this.spec,
      cwd: this.repo.dir,
      root: this.repo.dir,
      reporter: {
        emit: (event) => this.record(event),
        outputs: createOutputs(({ blobId, data }) => {
          this.blobs.set(blobId, [...(this.blobs.get(blobId) ?? []), Buffer.from(data, 'base64')]);
        }),
      },
      onDelta: (delta) => {
        this.deltas.push(delta);
        this.changes.emit('change');
      },
      recap: async () => this.recap,
      signal: this.starting.signal,
      ...options,
    });
    this.spec = { ...this.spec, ...(await this.driver.open()) };
    return this.all('agent.ready').at(-1);
  }

  update(spec) {
    this.spec = { ...this.spec, ...spec };
    return this.driver.update(this.spec);
  }

  /** Forgets the events so far, so that a test sees those of this turn. */
  prompt(text, images = []) {
    this.events = [];
    this.deltas = [];
    return this.driver.prompt({ turnId: 'turn', text, images });
  }

  all(type) {
    return this.events.filter((event) => event.type === type);
  }

  /** The last event of each tool call. */
  tools() {
    return [...new Map(this.all('tool').map((event) => [event.toolCallId, event])).values()];
  }

  whole(output) {
    return output.blobId ? Buffer.concat(this.blobs.get(output.blobId)).toString() : output.text;
  }

  async until(condition) {
    while (!condition()) await once(this.changes, 'change');
  }

  async end() {
    await this.driver?.close();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  private record(event) {
    this.events.push(HostEvent.parse(event));
    this.changes.emit('change');
    const answer = event.type === 'approval.requested' && this.person(event.request);
    if (answer) setImmediate(() => this.driver.answer(event.approvalId, answer));
  }
}
