import { parse, stringify } from 'yaml';
import { CoveyError, toFailure, type ProfileSettings } from '@covey/contracts';

/**
 * The settings in a YAML or JSON file: on their own, or inside what `profile show --json` prints.
 * The server checks them.
 */
export function parseProfile(text: string, file: string): Partial<ProfileSettings> {
  let value: unknown;
  try {
    value = parse(text, { merge: true, logLevel: 'error' });
  } catch (error) {
    const reason = toFailure(error).message.trimEnd();
    throw new CoveyError('invalid_request', `${file} is not valid YAML or JSON. ${reason}`);
  }
  const settings = isMapping(value) && 'settings' in value ? value.settings : value;
  if (!isMapping(settings)) {
    throw new CoveyError(
      'invalid_request',
      `${file} must hold settings, such as \`agent: claude\`.`,
    );
  }
  // In YAML, `model:` with nothing after it is null.
  return Object.fromEntries(Object.entries(settings).filter(([, setting]) => setting !== null));
}

export function formatProfile(settings: ProfileSettings): string {
  return stringify(settings).replace(/\n$/, '');
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
