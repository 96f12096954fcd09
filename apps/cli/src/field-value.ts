import { CoveyError, type AnswerValues, type QuestionField } from '@covey/contracts';

/** What a person typed, as the value that a question's field takes. */
export function fieldValue(field: QuestionField, typed: string): AnswerValues[string] {
  const text = typed.trim();
  if (text === '') throw wrong(field, 'an answer');
  switch (field.type) {
    case 'text':
      return typed;
    case 'number':
      if (!Number.isFinite(Number(text))) throw wrong(field, 'a number');
      return Number(text);
    case 'boolean':
      if (!/^(y|yes|true|n|no|false)$/i.test(text)) throw wrong(field, 'yes or no');
      return /^[yt]/i.test(text);
    case 'choice':
      return choose(field, text);
    case 'choices': {
      const parts = named(field, text) === undefined ? text.split(',') : [text];
      return [...new Set(parts.map((part) => choose(field, part.trim())))];
    }
  }
}

function named({ choices = [] }: QuestionField, text: string): string | undefined {
  const choice =
    choices.find(({ label }) => label.toLowerCase() === text.toLowerCase()) ??
    // A number means the place in the list as it is shown, whatever the hidden values are.
    (/^\d+$/.test(text) ? choices[Number(text) - 1] : undefined) ??
    choices.find(({ value }) => value === text);
  return choice?.value;
}

function choose(field: QuestionField, text: string): string {
  const value = named(field, text);
  if (value !== undefined) return value;
  const labels = (field.choices ?? []).map(({ label }) => label).join(', ');
  throw wrong(field, `one of these, by name or number: ${labels}`);
}

function wrong({ label }: QuestionField, wanted: string): CoveyError {
  return new CoveyError('invalid_request', `"${label}" needs ${wanted}.`);
}
