import type { Dispatch, SetStateAction } from 'react';
import useLocalStorageState from 'use-local-storage-state';
import { useMe } from '../api/queries';

const PREFIX = 'covey.draft.';

/** State that outlives a reload, kept in this browser for the person who is signed in. */
export function useDraft<Value>(
  name: string,
  defaultValue: Value,
): [Value, Dispatch<SetStateAction<Value>>, () => void] {
  const key = `${PREFIX}${useMe().data?.user.id}.${name}`;
  const [value, setValue, { removeItem }] = useLocalStorageState(key, { defaultValue });
  return [value, setValue, removeItem];
}

export function forgetDrafts(): void {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  }
}
