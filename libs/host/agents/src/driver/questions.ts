import type {
  CreateElicitationRequest,
  CreateElicitationResponse,
  ElicitationPropertySchema,
  ElicitationSchema,
  EnumOption,
} from '@agentclientprotocol/sdk/unstable';
import type { QuestionField } from '@covey/contracts';
import type { Approvals } from './approvals';
import { clip, fitting } from './bounds';
import { textAt, valueAt } from './loose';

/** Puts an agent's own question to a person, whatever the permission mode. */
export async function askQuestion(
  request: CreateElicitationRequest,
  approvals: Approvals,
  signal: AbortSignal,
): Promise<CreateElicitationResponse> {
  if (request.mode !== 'form') return { action: 'decline' };
  const { properties = {}, required } = request.requestedSchema as ElicitationSchema;
  const fields = fitting(
    Object.entries(properties).map(([name, schema]) =>
      toField(name, schema, required?.includes(name) ?? false),
    ),
    256 * 1024,
  );
  const title = clip(request.message, 8000);
  const toolCallId = textAt(request, 'toolCallId');
  const answer = await approvals.ask({ kind: 'question', toolCallId, title, fields }, signal);
  if (!answer) return { action: 'cancel' };
  if (answer.decision === 'deny') return { action: 'decline' };
  return { action: 'accept', content: answer.values ?? {} };
}

const TYPES: Record<string, QuestionField['type']> = {
  number: 'number',
  integer: 'number',
  boolean: 'boolean',
  array: 'choices',
};

function toField(
  name: string,
  schema: ElicitationPropertySchema,
  required: boolean,
): QuestionField {
  const choices = choicesOf(valueAt(schema, 'items') ?? schema);
  const description = textAt(schema, 'description');
  return {
    name,
    label: clip(textAt(schema, 'title') ?? name),
    ...(description && { description: clip(description, 4000) }),
    type: TYPES[schema.type] ?? (choices ? 'choice' : 'text'),
    required,
    ...(choices && { choices: fitting(choices) }),
  };
}

function choicesOf(schema: unknown): QuestionField['choices'] {
  const titled = (valueAt(schema, 'oneOf') ?? valueAt(schema, 'anyOf')) as EnumOption[] | undefined;
  const plain = valueAt(schema, 'enum') as string[] | undefined;
  return (
    titled?.map(({ const: value, title, description }) => ({
      value,
      label: clip(title),
      ...(description && { description: clip(description) }),
    })) ?? plain?.map((value) => ({ value, label: clip(value) }))
  );
}
