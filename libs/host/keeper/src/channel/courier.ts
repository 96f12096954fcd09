import type { Socket } from 'node:net';
import type { Delta, HostFrame } from '@covey/contracts';
import type { Outbox } from '../outbox/outbox';
import { DELTA_BACKLOG_BYTES, TAG, type Tag } from './messages';

/** A keeper's side of the way to the server: what is sent, and when it is sent again. */
export class Courier {
  private socket?: Socket;
  private online = false;
  private unanswered?: { producer: string; last: number };
  private recap?: PromiseWithResolvers<string> & { asked: boolean };
  /** The message being written, from its start. */
  private draft?: Delta;
  private scheduled = false;

  constructor(
    private readonly sessionId: string,
    private readonly outbox: Outbox,
  ) {}

  get isAttached(): boolean {
    return this.socket !== undefined;
  }

  /** Whatever was on its way when the link or the node agent changed may be lost. */
  attach(socket: Socket, online: boolean): void {
    this.socket = socket;
    this.online = online;
    this.unanswered = undefined;
    if (this.recap) this.recap.asked = false;
    this.resendDraft();
    this.wake();
  }

  detach(socket: Socket): void {
    if (socket !== this.socket) return;
    this.socket = undefined;
    this.online = false;
  }

  /** Records of one tick travel together. */
  wake(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.sendNext();
    });
  }

  committed(producer: string, through: number): void {
    this.outbox.commit(producer, through);
    if (this.unanswered?.producer === producer && through >= this.unanswered.last) {
      this.unanswered = undefined;
    }
    this.sendNext();
  }

  sendDelta(delta: Delta): void {
    if (this.draft?.messageId === delta.messageId) this.draft.text += delta.text;
    else this.draft = { ...delta };
    this.offer(delta);
  }

  /** For viewers who have missed its beginning. */
  resendDraft(): void {
    if (this.draft) this.offer(this.draft);
  }

  endDraft(): void {
    this.draft = undefined;
  }

  sendTaken(seq: number): void {
    this.write(TAG.taken, String(seq));
  }

  askForRecap(): Promise<string> {
    this.recap ??= { ...Promise.withResolvers<string>(), asked: false };
    this.wake();
    return this.recap.promise;
  }

  receiveRecap(text: string): void {
    this.recap?.resolve(text);
    this.recap = undefined;
  }

  async sayBye(): Promise<void> {
    const { socket } = this;
    if (!socket) return;
    this.detach(socket);
    await new Promise((resolve) => socket.write(`${TAG.bye}\n`, resolve));
  }

  private offer(delta: Delta): void {
    if (!this.online || !this.socket) return;
    // A code unit takes at most six bytes in JSON.
    if (this.socket.writableLength + delta.text.length * 6 > DELTA_BACKLOG_BYTES) return;
    this.sendFrame(TAG.delta, { type: 'delta', sessionId: this.sessionId, delta });
  }

  private sendNext(): void {
    if (!this.online || this.unanswered) return;
    const { sessionId } = this;
    const batch = this.outbox.nextBatch();
    if (batch) {
      const { producer, first, records } = batch;
      this.unanswered = { producer, last: first + records.length - 1 };
      const head = JSON.stringify({ type: 'batch', sessionId, producer, first }).slice(0, -1);
      this.write(TAG.frame, `${head},"records":[${records.join(',')}]}`);
    } else if (this.recap && !this.recap.asked) {
      // Only now does the server have every finished turn.
      this.recap.asked = true;
      this.sendFrame(TAG.frame, { type: 'recap.wanted', sessionId });
    }
  }

  private sendFrame(tag: Tag, frame: HostFrame): void {
    this.write(tag, JSON.stringify(frame));
  }

  private write(tag: Tag, text: string): void {
    this.socket?.write(`${tag}${text}\n`);
  }
}
