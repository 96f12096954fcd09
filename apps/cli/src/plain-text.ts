/**
 * Colours, cursor moves, titles and links. Node's `stripVTControlCharacters` takes quadratic time
 * on some text, which an agent could use to freeze the terminal.
 */
// eslint-disable-next-line no-control-regex -- they are what it looks for
const SEQUENCES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-B])/g;

/** What moves the cursor, starts an escape sequence or reorders the text around it. */
const CONTROLS = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Those, and what takes no room or passes for an ordinary space. */
const UNSEEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** Text from an agent, a file or a person, without anything that a terminal would act on. */
export function plain(text: string): string {
  return text.replace(SEQUENCES, '').replace(CONTROLS, '');
}

/** The same on one line, for a title or a table's cell. */
export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, ' ').trim();
}

/**
 * For text that a person decides on. Removing an escape sequence would also remove the words inside
 * it, which a shell still runs, so nothing is removed and every unseen character is spelled out.
 */
export function verbatim(text: string): string {
  return text.replace(UNSEEN, (character) => `<U+${hex(character.codePointAt(0) ?? 0)}>`);
}

/** JSON that parses to the same value and is safe to show. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(
    CONTROLS,
    (character) => `\\u${hex(character.charCodeAt(0))}`,
  );
}

function hex(code: number): string {
  return code.toString(16).toUpperCase().padStart(4, '0');
}
