/** Where an agent is looked for, and what it is started with. */
export interface Places {
  /** `COVEY_HOME` */
  home: string;
  /** `COVEY_TOOLS` */
  tools: string;
  env: NodeJS.ProcessEnv;
}

/** An npm package that speaks ACP for an agent that doesn't. */
export interface Adapter {
  name: string;
  version: string;
  /** Its program, within the package. */
  main: string;
  /** The variable that points it at the user's own binary. */
  binaryVariable: string;
}

export interface SignIn {
  /** The command that signs in. */
  fix: string;
  /** Arguments with which the binary exits 0 only when it is signed in. */
  check?: string[];
  /** Any of these variables stands in for a sign-in. */
  variables?: string[];
  /** So does this file, below the user's home folder, with such a line. */
  file?: { path: string; has: RegExp };
}

/** All that Covey knows about one agent. The driver holds no knowledge of any. */
export interface AgentDefinition {
  name: string;
  title: string;
  /** A program on the user's PATH, and the arguments that make it speak ACP. */
  command: string[];
  scripted: boolean;
  adapter?: Adapter;
  env?: Record<string, string>;
  /** The command that installs it. */
  install?: string;
  /** The oldest version that is known to work, and the command that updates it. */
  oldest?: { version: string; update: string };
  signIn?: SignIn;
  /** Its modes that leave decisions to Covey. A session starts in the first. */
  askingModes?: string[];
  /** Its mode for planning, if in that mode it asks about an edit instead of refusing it. */
  planMode?: string;
  /** Sent as `_meta` when a conversation is opened. */
  sessionMeta?: Record<string, unknown>;
  quirks?: Quirks;
}

export interface Quirks {
  /** A shell call has no input, and its title is the command. */
  commandInTitle?: boolean;
  /** A call has no name, and its first title is the tool's. */
  nameInFirstTitle?: boolean;
  /** It gives each model call's token counts as `_meta.usage` of a chunk, and none in its answer. */
  tokensInChunks?: boolean;
  /** The token counts of an answer are the session's so far, not the turn's. */
  cumulativeTokens?: boolean;
  /** Its input tokens include the cached ones. */
  inputIncludesCache?: boolean;
  /** Its output tokens leave out those spent on thinking. */
  outputExcludesThoughts?: boolean;
  /** It reports a failed model call only as this `_meta` value, and ends the turn normally. */
  failureMeta?: { path: string[]; value: string };
  /** It reports a failed model call only as a last chunk of text that matches this. */
  failureChunk?: RegExp;
  /** It announces a change of mode as a chunk of text, in which this finds the mode. */
  modeChunk?: RegExp;
  /** Where a call of an MCP tool, which it leaves unnamed, has the server's and the tool's names. */
  mcpCall?: { server: string[]; tool: string[] };
  /** Its sandbox lets an approved edit write a file, but not create the folder for it. */
  needsFolders?: boolean;
  /** It takes MCP servers only by URL, and drops the others in silence. */
  noStdioMcp?: boolean;
}

/** An agent that is installed. */
export interface AgentEntry extends AgentDefinition {
  /** The absolute path of the user's binary. */
  binary: string;
}
