import { isDeepStrictEqual } from 'node:util';
import type { Diff, ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import { type EventOf, type FileDiff, type Output, ToolKind } from '@covey/contracts';
import type { OutputWriter, Reporter } from '@covey/host/machine';
import type { Quirks } from '../catalogue/agent-entry';
import { unwrapCommand } from '../permissions/shell';
import { clip, fitting } from './bounds';
import { toFileDiffs } from './diffs';
import { textAt, valueAt } from './loose';

type ToolEvent = EventOf<'tool'>;

/** A person approves what they can see, so this is generous. */
export const COMMAND_LENGTH = 32 * 1024;

const PATH_FIELDS = ['file_path', 'filePath', 'filepath', 'notebook_path'];

/** The state of one tool call, gathered from the agent's updates and permission requests. */
export class ToolCall {
  kind: ToolKind = 'other';
  name?: string;
  command?: string;
  paths: string[] = [];
  hasEnded = false;
  wasAsked = false;
  wasDenied = false;
  private title = '';
  private rawInput: unknown;
  private rawDiffs: Diff[] = [];
  private input?: Output;
  private diffs: FileDiff[] = [];
  private content = '';
  private rawOutput: unknown;
  private terminal?: OutputWriter;
  private reported?: ToolEvent;

  constructor(
    private readonly id: string,
    private readonly reporter: Reporter,
    private readonly quirks: Quirks,
  ) {}

  /** Records the call again only if what a reader would see of it has changed. */
  apply(update: ToolCallUpdate): void {
    this.describeWith(update);
    if (this.hasEnded) return;
    this.collectOutput(update);
    if (update.status === 'completed' || update.status === 'failed') this.end(update.status);
    else this.report('running');
  }

  end(status: Exclude<ToolEvent['status'], 'running'>): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.report(this.wasDenied ? 'cancelled' : status, this.output());
    this.content = '';
    this.rawOutput = this.rawInput = undefined;
    this.rawDiffs = [];
  }

  /** Agents show a file that they overwrite as new, which hides from a person what would be lost. */
  showReplaced(read: (path: string) => string | undefined): void {
    const diffs = this.rawDiffs.map((diff) => ({
      ...diff,
      oldText: diff.oldText ?? read(diff.path),
    }));
    if (
      diffs.every(
        ({ oldText }, index) => (oldText ?? null) === (this.rawDiffs[index]?.oldText ?? null),
      )
    )
      return;
    this.diffs = toFileDiffs(diffs, this.reporter.outputs);
  }

  /** What its events and its approval have in common, cut to fit in them. */
  summary(): Pick<ToolEvent, 'toolCallId' | 'title' | 'command' | 'paths' | 'diffs' | 'name'> {
    return {
      toolCallId: clip(this.id, 200),
      title: clip(this.title || (this.name ?? this.kind)),
      ...(this.name && { name: clip(this.name, 200) }),
      ...(this.command && { command: clip(this.command, COMMAND_LENGTH) }),
      paths: fitting(this.paths),
      diffs: this.diffs,
    };
  }

  private describeWith(update: ToolCallUpdate): void {
    const { outputs } = this.reporter;
    this.name = mcpName(update, this.quirks) ?? update.name ?? this.name;
    if (this.quirks.nameInFirstTitle) this.name ??= update.title ?? undefined;
    if (update.kind) this.kind = ToolKind.safeParse(update.kind).data ?? 'other';
    // Whatever it is said to be, a rule for commands or edits is not meant for it.
    if (this.name?.startsWith('mcp__')) this.kind = 'other';
    this.title = update.title ?? this.title;
    const diffs = update.content?.filter((item) => item.type === 'diff') ?? [];
    if (diffs.length > 0 && !isDeepStrictEqual(diffs, this.rawDiffs)) {
      this.rawDiffs = diffs;
      this.diffs = toFileDiffs(diffs, outputs);
    }
    const { rawInput } = update;
    if (rawInput != null && !isDeepStrictEqual(rawInput, this.rawInput)) {
      this.rawInput = rawInput;
      const text = asText(rawInput);
      this.input = text === '{}' ? undefined : outputs.store(text);
    }
    const isTitle = this.quirks.commandInTitle && this.kind === 'execute';
    const command = isTitle ? this.title : valueAt(rawInput, 'command');
    if (typeof command === 'string') this.command = unwrapCommand(command);
    else if (Array.isArray(command)) this.command = unwrapCommand(command.map(String));
    const paths = [
      ...[...(update.locations ?? []), ...diffs].map(({ path }) => path),
      ...PATH_FIELDS.flatMap((field) => textAt(rawInput, field) ?? []),
    ];
    if (paths.length > 0) this.paths = [...new Set(paths)];
  }

  private collectOutput({ content, rawOutput, _meta }: ToolCallUpdate): void {
    const chunk =
      textAt(_meta, 'terminal_output_delta', 'data') ?? textAt(_meta, 'terminal_output', 'data');
    if (chunk) (this.terminal ??= this.reporter.outputs.open('tail')).write(chunk);
    this.rawOutput = rawOutput ?? this.rawOutput;
    if (!content) return;
    this.content = content.flatMap((item) => textAt(item, 'content', 'text') ?? []).join('\n');
  }

  private output(): Output | undefined {
    if (this.terminal) return this.terminal.end();
    // Where there are both, the content is the same text in a Markdown fence.
    const plain = (typeof this.rawOutput === 'string' && this.rawOutput) || this.content;
    const text = plain || this.diffs.length > 0 ? plain : asText(this.rawOutput ?? '');
    const preview = this.kind === 'execute' ? 'tail' : 'head';
    return text ? this.reporter.outputs.store(text, preview) : undefined;
  }

  private report(status: ToolEvent['status'], output?: Output): void {
    const event: ToolEvent = {
      type: 'tool',
      kind: this.kind,
      status,
      ...this.summary(),
      ...(this.input && { input: this.input }),
      ...(output && { output }),
    };
    if (!isDeepStrictEqual(event, this.reported)) this.reporter.emit(event);
    this.reported = event;
  }
}

function mcpName(update: ToolCallUpdate, { mcpCall }: Quirks): string | undefined {
  if (!mcpCall) return undefined;
  const [server, tool] = [textAt(update, ...mcpCall.server), textAt(update, ...mcpCall.tool)];
  return server && tool ? `mcp__${server}__${tool}` : undefined;
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}
