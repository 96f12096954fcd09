import { randomUUID } from 'node:crypto';
import type { ElicitationSchema } from '@agentclientprotocol/sdk/unstable';

/** What `echo` can say. All but `prompt`, `model`, `mode` and `instructions` are JSON. */
export type Echo =
  | 'prompt'
  /** `[{ mimeType, data }]` */
  | 'images'
  | 'model'
  | 'mode'
  | 'instructions'
  | 'mcpServers'
  /** The earlier prompts of this conversation. */
  | 'history'
  | 'env'
  /** `{ pid, cwd }` */
  | 'process'
  /** `{ startedAt, readyAt, promptAt }`, in milliseconds since 1970, with fractions. */
  | 'timing';

/** One thing that the scripted agent does. Each step that speaks makes a message of its own. */
export type Step =
  | { say: string; repeat?: number }
  | { think: string }
  /** Says `1 2 3 … ` in that many chunks. With `stamped`, each is its wall-clock time instead. */
  | { stream: number; delayMs?: number; stamped?: boolean }
  | { echo: Echo }
  | { read: string }
  /** Asks, then writes the file. When refused, it says "Denied." and ends the turn. */
  | { write: string; content: string }
  /** Asks, then runs the shell command. When refused, it says "Denied." and ends the turn. */
  | { run: string }
  | { plan: { text: string; status: 'pending' | 'in_progress' | 'completed' }[] }
  /** Asks for the field `answer`, and says what it was given, or "Declined." */
  | { question: string; choices?: string[] }
  /** Asks for fields, given as JSON Schemas, and says what it was given as JSON. */
  | { form: string; fields: ElicitationSchema['properties']; required?: string[] }
  | { usage: { input: number; output: number; costUsd?: number } }
  /** A tool call with this many bytes of output. */
  | { output: number }
  /** Waits until the file exists or, unless it is `stubborn`, until the turn is cancelled. */
  | { waitFor: string; stubborn?: boolean }
  /** Starts a long sleep in a session of its own, and writes its process id to this file. */
  | { detach: string }
  /** Switches to one of its modes: `default`, `plan`, or `unasked`, in which it never asks. */
  | { mode: string }
  | { modelError: string }
  /** With the reset time in ISO 8601, or in milliseconds from now. */
  | { usageLimit: { resetsAt?: string; inMs?: number } }
  | { signedOut: true }
  /** Exits with this code. */
  | { crash: number }
  /** No later process can resume this conversation. */
  | { forget: true };

export interface Script {
  id: string;
  turns: Step[][];
}

/**
 * A prompt for the scripted agent. It plays the first turn, and each later prompt that holds no new
 * script plays the next. The steps are encoded, so that their text never shows in the prompt.
 */
export function script(...turns: Step[][]): string {
  const encoded = Buffer.from(JSON.stringify({ id: randomUUID(), turns })).toString('base64url');
  return `Follow the script\n\n[script:${encoded}]`;
}

/** The last one, since a recap of earlier turns may come before it. */
export function findScript(prompt: string): Script | undefined {
  const encoded = [...prompt.matchAll(/\[script:([\w-]+)\]/g)].at(-1)?.[1];
  return encoded ? (JSON.parse(Buffer.from(encoded, 'base64url').toString()) as Script) : undefined;
}
