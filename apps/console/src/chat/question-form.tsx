import type { Answer, AnswerValues, QuestionField, QuestionRequest } from '@covey/contracts';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useDraft } from '../prompt/drafts';
import { Button } from '../ui/button';
import { Choices, Field, Form } from '../ui/form';
import { Row } from '../ui/layout';
import styles from './approval.module.css';

/** What is entered, by the field's position: its text, or the values that are chosen. */
type Entries = Record<number, string[]>;

function toValues(fields: QuestionField[], entries: Entries): AnswerValues {
  return Object.fromEntries(
    fields.flatMap(({ name, type }, index) => {
      const entry = entries[index] ?? [];
      const [text] = entry;
      if (text === undefined) return [];
      const typed = { text, choice: text, choices: entry, number: +text, boolean: text === 'true' };
      return [[name, typed[type]]];
    }),
  );
}

interface Props {
  id: string;
  request: QuestionRequest;
  onAnswer(answer: Answer): void;
}

export function QuestionForm({ id, request: { fields }, onAnswer }: Props): ReactNode {
  const t = useTranslations('approval');
  const [entries, setEntries] = useDraft<Entries>(`question.${id}`, {});
  const yesOrNo = [
    { value: 'true', label: t('yes') },
    { value: 'false', label: t('no') },
  ];
  return (
    <Form onSubmit={() => onAnswer({ decision: 'allow', values: toValues(fields, entries) })}>
      {fields.map(({ label, description, type, required, choices = [] }, index) => {
        const entry = entries[index] ?? [];
        const enter = (next: string[]): void => setEntries({ ...entries, [index]: next });
        return type === 'text' || type === 'number' ? (
          <Field key={index} label={label} hint={description}>
            <input
              type={type}
              step="any"
              required={required}
              value={entry[0] ?? ''}
              onChange={({ target }) => enter(target.value ? [target.value] : [])}
            />
          </Field>
        ) : (
          <Choices
            key={index}
            label={label}
            hint={description}
            multiple={type === 'choices'}
            required={required}
            choices={type === 'boolean' ? yesOrNo : choices}
            chosen={entry}
            onChange={enter}
          />
        );
      })}
      <Row>
        <Button type="submit" variant="primary">
          {t('answer')}
        </Button>
        <Button onClick={() => onAnswer({ decision: 'deny' })}>{t('decline')}</Button>
      </Row>
    </Form>
  );
}

export function GivenAnswers(props: { request: QuestionRequest; values: AnswerValues }): ReactNode {
  const t = useTranslations('approval');
  const format = useFormatter();
  const given = new Map(Object.entries(props.values));
  function describe({ name, choices }: QuestionField): string {
    const value = given.get(name);
    if (value === undefined) return t('unanswered');
    if (typeof value === 'boolean') return t(value ? 'yes' : 'no');
    const labelOf = (one: unknown): string =>
      choices?.find((choice) => choice.value === one)?.label ?? String(one);
    return format.list([value].flat().map(labelOf));
  }
  // Once any field is answered, those that were left empty say nothing.
  const fields = props.request.fields.filter(({ name }) => given.size === 0 || given.has(name));
  return (
    <dl className={styles.part}>
      {fields.map((field) => (
        <div key={field.name}>
          <dt>{field.label}</dt>
          {field.description && <dt>{field.description}</dt>}
          <dd>{describe(field)}</dd>
        </div>
      ))}
    </dl>
  );
}
