import type { PermissionMode } from '@covey/contracts';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useHosts } from '../api/queries';
import { Field, FieldRow } from '../ui/form';
import { Loaded } from '../ui/placeholders';
import { Callout } from '../ui/status';
import { FolderField } from './folder-field';
import { PERMISSION_MODES, type PlacementForm } from './use-placement';

export function PlacementFields({ form }: { form: PlacementForm }): ReactNode {
  const t = useTranslations('placement');
  const link = (chunks: ReactNode): ReactNode => <Link href="/machines">{chunks}</Link>;
  const { host } = form;
  return (
    <Loaded query={useHosts()}>
      {() =>
        host ? (
          <>
            <FieldRow>
              <Field label={t('machine')} hint={!host.online && t('machineOffline')}>
                <select
                  value={host.id}
                  onChange={({ target }) => form.pick({ hostId: target.value, dir: undefined })}
                >
                  {form.hosts.map(({ id, name, online }) => (
                    <option key={id} value={id}>
                      {online ? name : t('offlineOption', { name })}
                    </option>
                  ))}
                </select>
              </Field>
              <WorkerField form={form} hint={!form.worker && t.rich('noAgent', { link })} />
            </FieldRow>
            <FolderField
              key={host.id}
              host={host}
              dir={form.dir}
              recent={form.recentDirs}
              onChange={(dir) => form.pick({ hostId: host.id, dir })}
            />
            <OverrideFields form={form} />
          </>
        ) : (
          <Callout tone="warning">{t.rich('noMachine', { link })}</Callout>
        )
      }
    </Loaded>
  );
}

function WorkerField({ form, hint }: { form: PlacementForm; hint: ReactNode }): ReactNode {
  const t = useTranslations('placement');
  const labelled = (name: string, agent: string): string =>
    form.agents.some((known) => known.name === agent && known.scripted)
      ? t('scriptedOption', { name })
      : name;
  return (
    <Field label={t('agent')} hint={hint}>
      <select
        required
        value={form.worker}
        onChange={({ target }) => {
          form.pick({ worker: target.value });
          // One agent's model means nothing to another.
          form.override({ model: '' });
        }}
      >
        {!form.worker && <option value="" />}
        <optgroup label={t('agents')}>
          {form.agents.map(({ name, title, installed }) => (
            <option key={name} value={`agent:${name}`} disabled={!installed}>
              {installed ? labelled(title, name) : t('notInstalledOption', { name: title })}
            </option>
          ))}
        </optgroup>
        {form.profiles.length > 0 && (
          <optgroup label={t('profiles')}>
            {form.profiles.map(({ id, name, settings }) => (
              <option key={id} value={`profile:${id}`}>
                {labelled(name, settings.agent)}
              </option>
            ))}
          </optgroup>
        )}
      </select>
    </Field>
  );
}

function OverrideFields({ form }: { form: PlacementForm }): ReactNode {
  const t = useTranslations();
  const settings = form.profile?.settings;
  const permissions = form.permissions || (settings?.permissions ?? 'edits');
  return (
    <FieldRow>
      <Field label={t('permissions.label')} hint={t(`permissions.${permissions}Hint`)}>
        <select
          value={permissions}
          onChange={({ target }) => form.override({ permissions: target.value as PermissionMode })}
        >
          {PERMISSION_MODES.map((mode) => (
            <option key={mode} value={mode}>
              {t(`permissions.${mode}`)}
            </option>
          ))}
        </select>
      </Field>
      <Field label={t('placement.model')}>
        <input
          maxLength={100}
          spellCheck={false}
          placeholder={settings?.model ?? t('placement.defaultModel')}
          value={form.model}
          onChange={({ target }) => form.override({ model: target.value })}
        />
      </Field>
    </FieldRow>
  );
}
