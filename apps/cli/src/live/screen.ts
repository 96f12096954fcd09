import { createInterface, type Interface, type Key } from 'node:readline';
import { write } from '../output';

const BRACKETED_PASTE = { on: '\x1b[?2004h', off: '\x1b[?2004l' };

interface Question {
  prompt: string;
  /** What had been typed when a later question came on top. */
  typed: string;
  /** The whole lines of a paste, which wait for Enter. */
  pasted: string[];
  onEach?(answer: string): void;
  settle(answer: string | undefined): void;
}

export function hasKeyboard(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/**
 * Standard error, with a line to type on that stays below the output. The keyboard is read only
 * while there is a question, so a command in the background runs until it needs an answer.
 */
export class Screen {
  private readonly questions: Question[] = [];
  private editor?: Interface;
  /** The output's unfinished last line, which is redrawn with the prompt. */
  private partial = '';
  private midLine = false;
  private pasting = false;

  write(text: string): void {
    const { editor } = this;
    if (!editor) {
      if (text) this.midLine = !text.endsWith('\n');
      return write(process.stderr, text);
    }
    const output = this.partial + text;
    let end = output.lastIndexOf('\n') + 1;
    if (output.length - end > 4 * process.stderr.columns) {
      end = Math.max(end, output.lastIndexOf(' ') + 1);
    }
    this.partial = output.slice(end);
    this.draw(editor, output.slice(0, end).replace(/ $/, '\n'));
  }

  /**
   * One answer, or undefined after Ctrl-D or once `signal` aborts. The latest question has the
   * keyboard, and the one below it gets it back with what had been typed. With `onEach`, the
   * question stays open and that gets every answer.
   */
  ask(
    prompt: string,
    signal: AbortSignal,
    onEach?: Question['onEach'],
  ): Promise<string | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    const withdraw = (): void => question.settle(undefined);
    const question: Question = {
      prompt,
      typed: '',
      pasted: [],
      onEach,
      settle: (answer) => {
        signal.removeEventListener('abort', withdraw);
        this.change(() => this.questions.splice(this.questions.indexOf(question), 1));
        resolve(answer);
      },
    };
    signal.addEventListener('abort', withdraw);
    this.change(() => this.questions.push(question));
    return promise;
  }

  close(): void {
    for (const question of [...this.questions]) question.settle(undefined);
    this.release();
  }

  private change(edit: () => void): void {
    const editor = (this.editor ??= this.open());
    const before = this.questions.at(-1);
    edit();
    const after = this.questions.at(-1);
    if (after === before) return;
    if (before) before.typed = editor.line;
    editor.write(null, { ctrl: true, name: 'e' });
    editor.write(null, { ctrl: true, name: 'u' });
    if (after?.typed) editor.write(after.typed);
    this.draw(editor, '');
    // The next question often follows at once, and keeps the editor and its history.
    if (!after) setImmediate(() => this.questions.length === 0 && this.release());
  }

  private open(): Interface {
    if (this.midLine) this.write('\n');
    const editor = createInterface({ input: process.stdin, output: process.stderr, prompt: '' });
    editor.on('line', (line) => this.take(editor, line));
    editor.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
    editor.on('SIGCONT', () => editor.prompt(true));
    editor.on('close', () => {
      if (this.editor !== editor) return;
      // Ctrl-D answers the question on top, and the others need an editor again.
      this.erase(editor);
      this.editor = undefined;
      this.unhook();
      this.questions.at(-1)?.settle(undefined);
    });
    process.stdin.on('keypress', this.onKey);
    write(process.stderr, BRACKETED_PASTE.on);
    return editor;
  }

  private readonly onKey = (_text: string | undefined, { name }: Key): void => {
    if (name === 'paste-start' || name === 'paste-end') this.pasting = name === 'paste-start';
  };

  private take(editor: Interface, line: string): void {
    const question = this.questions.at(-1);
    // The editor has left the line on screen. The timeline tells what came of it.
    const rows = `${editor.getPrompt()}${line}`
      .split('\n')
      .reduce((sum, text) => sum + this.rowsOf(editor, text), 0);
    write(process.stderr, `\x1b[${rows}A\r\x1b[J`);
    editor.setPrompt('');
    question?.pasted.push(line);
    if (question && !this.pasting) {
      const answer = question.pasted.splice(0).join('\n');
      (question.onEach ?? question.settle)(answer);
    }
    this.draw(editor, '');
  }

  private rowsOf(editor: Interface, text: string): number {
    const prompt = editor.getPrompt();
    editor.setPrompt(text);
    const { rows } = editor.getCursorPos();
    editor.setPrompt(prompt);
    return rows + 1;
  }

  /** Puts `lines` where the prompt was, and the prompt below them. */
  private draw(editor: Interface, lines: string): void {
    const rows = this.erase(editor);
    // The editor starts to redraw by going up as many rows as it last took.
    write(process.stderr, lines + '\n'.repeat(rows));
    const question = this.questions.at(-1);
    const pasted = question?.pasted.length ? `[${question.pasted.length} pasted] ` : '';
    editor.setPrompt(`${this.partial && `${this.partial}\n`}${question?.prompt ?? ''}${pasted}`);
    editor.prompt(true);
  }

  private erase(editor: Interface): number {
    const { rows } = editor.getCursorPos();
    write(process.stderr, `${rows > 0 ? `\x1b[${rows}A` : ''}\r\x1b[J`);
    return rows;
  }

  private release(): void {
    const { editor } = this;
    if (!editor) return;
    this.editor = undefined;
    this.erase(editor);
    editor.close();
    this.unhook();
    this.write(this.partial);
    this.partial = '';
  }

  private unhook(): void {
    process.stdin.off('keypress', this.onKey);
    write(process.stderr, BRACKETED_PASTE.off);
  }
}
