import type {
  AnswerValues,
  ApprovalOutcome,
  ApprovalRequest,
  CommandResult,
  EventOf,
  Failure,
} from '@covey/contracts';

export type PromptItem = EventOf<'prompt'> & {
  at: string;
  /** It left the queue without reaching the agent. */
  unsent?: boolean;
};

export interface TextItem {
  type: 'message' | 'thought';
  text: string;
  growing?: boolean;
}

export type ToolItem = EventOf<'tool'> & {
  allowedBy?: EventOf<'permission.decided'>['by'];
  /** All that it does is ask a question, which has an item of its own. */
  onlyAsks?: boolean;
};

export interface CommandItem {
  type: 'command';
  purpose: EventOf<'command.started'>['purpose'];
  command: string;
  status: 'running' | 'finished' | 'cancelled';
  result?: CommandResult;
}

export interface ApprovalItem {
  type: 'approval';
  approvalId: string;
  request: ApprovalRequest;
  status: 'pending' | 'sent' | ApprovalOutcome;
  answeredBy?: string;
  values?: AnswerValues;
}

export type Mark =
  | 'cancelled'
  | 'stopped'
  | 'resumed'
  | 'rebuilt'
  | 'jobSucceeded'
  | 'jobFailed'
  | 'jobCancelled'
  | 'accepted'
  | 'rejected';

export type ItemBody =
  | PromptItem
  | TextItem
  | ToolItem
  | CommandItem
  | ApprovalItem
  | EventOf<'plan' | 'notice' | 'permission.decided' | 'workspace.ready'>
  | { type: 'error'; error: Failure }
  | { type: 'mark'; mark: Mark };

/** One thing in the chat. Its key stays the same while later events change it. */
export type Item = ItemBody & { key: string };
