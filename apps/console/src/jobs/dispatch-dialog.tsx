import { useMutation } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { api } from '../api/client';
import { useJobs } from '../api/queries';
import { PlacementFields } from '../placement/placement-fields';
import { usePlacement } from '../placement/use-placement';
import { useDraft } from '../prompt/drafts';
import { PromptBox } from '../prompt/prompt-box';
import { usePrompt } from '../prompt/use-prompt';
import { Button } from '../ui/button';
import { Dialog, DialogActions } from '../ui/dialog';
import { Disclosure } from '../ui/disclosure';
import { Choices, Field, FieldRow, Form } from '../ui/form';
import { Stack } from '../ui/layout';
import { TAGS } from '../ui/rich-text';
import { ErrorNote } from '../ui/status';

export function DispatchDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations('dispatch');
  const router = useRouter();
  const placement = usePlacement();
  const prompt = usePrompt('new-job');
  const [checks, setChecks, clearChecks] = useDraft('new-job.checks', '');
  const [minutes, setMinutes] = useState('');
  const [retries, setRetries] = useState('');
  const [dependsOn, setDependsOn] = useState<string[]>([]);
  const unfinished = [...(useJobs('running').data ?? []), ...(useJobs('queued').data ?? [])];

  const verify = checks.split('\n').filter((line) => line.trim());
  const submit = useMutation({
    mutationFn: () =>
      prompt.send(({ text, images }) =>
        api.submitJob({
          ...placement.request,
          prompt: text,
          images,
          verify: verify.length > 0 ? verify : undefined,
          dependsOn,
          limits: {
            timeoutSeconds: minutes ? Number(minutes) * 60 : undefined,
            retries: retries ? Number(retries) : undefined,
          },
        }),
      ),
    onSuccess({ id }) {
      clearChecks();
      router.push(`/job?id=${id}`);
    },
  });
  const busy = submit.isPending || submit.isSuccess;

  return (
    <Dialog title={t('title')} onClose={onClose}>
      <Form onSubmit={() => busy || submit.mutate()}>
        <Field label={t('task')}>
          <PromptBox
            prompt={prompt}
            rows={3}
            placeholder={t('taskExample')}
            required
            data-autofocus
          />
        </Field>
        <PlacementFields form={placement} />
        <Field label={t('checks')} hint={t.rich('checksHint', TAGS)}>
          <textarea
            rows={2}
            spellCheck={false}
            autoCapitalize="off"
            value={checks}
            onChange={({ target }) => setChecks(target.value)}
          />
        </Field>
        <Disclosure bare summary={t('more')}>
          <Stack>
            <FieldRow>
              <Field label={t('timeout')}>
                <input
                  type="number"
                  min={1}
                  max={10_080}
                  placeholder={t('default')}
                  value={minutes}
                  onChange={({ target }) => setMinutes(target.value)}
                />
              </Field>
              <Field label={t('retries')}>
                <input
                  type="number"
                  min={0}
                  max={10}
                  placeholder={t('default')}
                  value={retries}
                  onChange={({ target }) => setRetries(target.value)}
                />
              </Field>
            </FieldRow>
            <Choices
              multiple
              label={t('dependsOn')}
              hint={t(unfinished.length > 0 ? 'dependsOnHint' : 'nothingToWaitFor')}
              choices={unfinished.map(({ id, title }) => ({ value: id, label: title ?? id }))}
              chosen={dependsOn}
              onChange={setDependsOn}
            />
          </Stack>
        </Disclosure>
        <DialogActions>
          <ErrorNote error={submit.error} />
          <Button type="submit" variant="primary" busy={busy} disabled={!placement.host}>
            {t('submit')}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
