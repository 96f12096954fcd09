import type { WebSocket } from 'ws';

/** A close frame holds at most 123 bytes of reason. */
export function closeWith(socket: WebSocket, code: number, reason: string): void {
  const room = new Uint8Array(123);
  const { written } = new TextEncoder().encodeInto(reason, room);
  socket.close(code, Buffer.from(room.subarray(0, written)));
}

/** WebSocket's own code for a fault of the server's. The other side connects again. */
export const CLOSE_TRY_AGAIN = 1011;
