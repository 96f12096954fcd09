import { randomBytes } from 'node:crypto';
import {
  closeSync,
  fdatasyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Ledger, type Undertaking } from './ledger';
import { decodeRecord } from './record';

const FILE_NAME = /^(\d+)\.(\w+)\.log$/;

/**
 * One file of an outbox. Its first line is the ledger as it stood. Each other line is a record
 * and, after a tab, what an acknowledgement commits the keeper to. A line counts once its newline
 * is written, which is what makes taking a command and acknowledging it one step.
 *
 * Each segment is a producer of its own, and no keeper appends to another's. So a tail lost in a
 * power cut can't lead to a number being used twice, which the server would drop as a repeat.
 */
export class Segment {
  /** The number of the first record that is not committed. */
  first = 1;
  private descriptor?: number;

  private constructor(
    readonly index: number,
    readonly producer: string,
    /** Undefined for a segment that the disk had no room for. */
    readonly file: string | undefined,
    public bytes: number,
    private records?: string[],
  ) {}

  /** Oldest first. */
  static listIn(folder: string): Segment[] {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return readdirSync(folder)
      .flatMap((name) => {
        const [, index, producer] = FILE_NAME.exec(name) ?? [];
        const file = join(folder, name);
        return producer ? [new Segment(Number(index), producer, file, statSync(file).size)] : [];
      })
      .sort((a, b) => a.index - b.index);
  }

  static create(folder: string, index: number, ledger: Ledger): Segment {
    const producer = newProducer();
    const file = join(folder, `${index}.${producer}.log`);
    const segment = new Segment(index, producer, file, 0, []);
    segment.descriptor = openSync(file, 'ax', 0o600);
    try {
      writeFileSync(segment.descriptor, `${JSON.stringify(ledger)}\n`);
    } catch (error) {
      segment.remove();
      throw error;
    }
    return segment;
  }

  static inMemory(index: number): Segment {
    return new Segment(index, newProducer(), undefined, 0, []);
  }

  /** The records that are not committed, as JSON. */
  get pending(): readonly string[] {
    return (this.records ??= this.readLines()
      .slice(this.first)
      .map((line) => decodeRecord(line.split('\t')[0] ?? '').json));
  }

  /** The ledger after this segment's last line, unless even its first line is torn. */
  replay(): Ledger | undefined {
    const [head = '', ...lines] = this.readLines();
    const saved = parseOrSkip<Partial<Ledger>>(head);
    if (!saved) return undefined;
    const ledger = new Ledger(saved);
    for (const line of lines) {
      const [json = '', note = ''] = line.split('\t');
      ledger.apply(decodeRecord(json).record, note ? parseOrSkip<Undertaking>(note) : undefined);
    }
    return ledger;
  }

  append(json: string, undertaking?: Undertaking): void {
    const line = Buffer.from(
      undertaking ? `${json}\t${JSON.stringify(undertaking)}\n` : `${json}\n`,
    );
    if (this.descriptor !== undefined) writeFileSync(this.descriptor, line);
    this.bytes += line.length;
    this.records?.push(json);
  }

  commit(through: number): void {
    const count = Math.min(through - this.first + 1, this.pending.length);
    if (count <= 0) return;
    this.records?.splice(0, count);
    this.first += count;
  }

  sync(): void {
    if (this.descriptor !== undefined) fdatasyncSync(this.descriptor);
  }

  /** Ends writing, and frees the records until their turn comes. */
  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    if (this.file) this.records = undefined;
  }

  remove(): void {
    this.close();
    if (this.file) rmSync(this.file, { force: true });
  }

  private readLines(): string[] {
    return this.file ? readFileSync(this.file, 'utf8').split('\n').slice(0, -1) : [];
  }
}

function newProducer(): string {
  return randomBytes(8).toString('hex');
}

function parseOrSkip<Value>(json: string): Value | undefined {
  try {
    return JSON.parse(json) as Value;
  } catch {
    return undefined;
  }
}
