import {
  CoveyError,
  type Answer,
  type ApprovalRequest,
  type PermissionRequest,
  type QuestionField,
  type QuestionRequest,
  type Rule,
} from '@covey/contracts';

function refuse(message: string): never {
  throw new CoveyError('invalid_request', message);
}

function checkPermission({ options, rule }: PermissionRequest, answer: Answer): void {
  if (answer.remember && !rule) refuse('This request can’t be remembered as a rule.');
  if (answer.optionId === undefined) return;
  const option = options.find(({ id }) => id === answer.optionId);
  if (!option) refuse(`optionId: choose from ${options.map(({ id }) => id).join(', ')}.`);
  if (option.kind.startsWith('allow') !== (answer.decision === 'allow')) {
    refuse(`The option "${option.label}" contradicts the decision "${answer.decision}".`);
  }
}

function fits({ type, choices = [] }: QuestionField, value: unknown): boolean {
  const isChoice = (item: unknown): boolean => choices.some((choice) => choice.value === item);
  if (type === 'choice') return isChoice(value);
  if (type === 'choices') return Array.isArray(value) && value.every(isChoice);
  return typeof value === (type === 'text' ? 'string' : type);
}

function checkQuestion(
  { fields }: QuestionRequest,
  { decision, remember, values = {} }: Answer,
): void {
  if (remember) refuse('The answer to a question can’t be remembered as a rule.');
  if (decision === 'deny') return;
  const stray = Object.keys(values).find((name) => !fields.some((field) => field.name === name));
  if (stray !== undefined) refuse(`The question has no field "${stray}".`);
  for (const field of fields) {
    if (!Object.hasOwn(values, field.name)) {
      if (field.required) refuse(`The question needs a value for "${field.name}".`);
    } else if (!fits(field, values[field.name])) {
      const choices = field.choices?.map(({ value }) => value).join(', ');
      refuse(
        `"${field.name}" takes ${choices ? `${field.type} from: ${choices}` : `a ${field.type} value`}.`,
      );
    }
  }
}

/** Refuses an answer that does not fit its request. Gives the rule to remember, if one was asked for. */
export function checkAnswer(request: ApprovalRequest, answer: Answer): Rule | undefined {
  if (request.kind === 'question') return void checkQuestion(request, answer);
  checkPermission(request, answer);
  return answer.remember && request.rule && { ...request.rule, effect: answer.decision };
}
