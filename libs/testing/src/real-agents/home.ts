import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { Repo } from '../repos';
import { packageFolder, PACKAGES, toolsFolder } from './packages.mjs';

export interface RealAgentsHome {
  /** A scratch folder, to be the agents' HOME. */
  home: string;
  /** The scripted model's. */
  modelUrl: string;
  /** Signed in with dummy API keys, unless this is false. */
  signedIn?: boolean;
}

/**
 * Writes the settings that point Claude Code, Codex and Gemini CLI at the scripted model, and returns
 * a whole environment in which all three are installed. The model is also their proxy, and refuses
 * any other host.
 */
export function realAgentsEnv({
  home,
  modelUrl,
  signedIn = true,
}: RealAgentsHome): Record<string, string> & { COVEY_TOOLS: string } {
  const bins = Object.values(PACKAGES).map((spec) =>
    join(packageFolder(spec), 'node_modules/.bin'),
  );
  if (!bins.every((bin) => existsSync(bin))) {
    throw new Error('The agents are not installed. Run libs/testing/src/real-agents/install.mjs.');
  }
  new Repo(home).write({
    '.codex/config.toml': (signedIn ? codexProvider(modelUrl) : '') + CODEX_OFFLINE,
    '.gemini/settings.json': JSON.stringify({
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-pro' },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    }),
  });
  mkdirSync(join(home, 'tmp'), { recursive: true });
  return {
    HOME: home,
    TMPDIR: join(home, 'tmp'),
    PATH: [...bins, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    COVEY_TOOLS: toolsFolder(),
    COVEY_EMBEDDING_MODEL: 'off',
    HTTP_PROXY: modelUrl,
    HTTPS_PROXY: modelUrl,
    NO_PROXY: '127.0.0.1,localhost',
    DO_NOT_TRACK: '1',
    NO_BROWSER: '1',
    npm_config_update_notifier: 'false',
    // These keep the agents away from a sign-in in the keychain, which HOME does not hide.
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    GEMINI_FORCE_FILE_STORAGE: 'true',
    ANTHROPIC_BASE_URL: modelUrl,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    ENABLE_TOOL_SEARCH: 'false',
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    GEMINI_CLI_NO_RELAUNCH: 'true',
    ...(signedIn && { ANTHROPIC_API_KEY: 'dummy', SCRIPTED_KEY: 'dummy', GEMINI_API_KEY: 'dummy' }),
  };
}

/** For a model that it knows, Codex sends its tools in a form that aimock can't answer. */
function codexProvider(modelUrl: string): string {
  return `model = "scripted-model"
model_provider = "scripted"
model_providers.scripted.name = "scripted"
model_providers.scripted.base_url = "${modelUrl}/v1"
model_providers.scripted.wire_api = "responses"
model_providers.scripted.env_key = "SCRIPTED_KEY"
model_providers.scripted.request_max_retries = 0
model_providers.scripted.stream_max_retries = 0
`;
}

const CODEX_OFFLINE = `check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
`;
