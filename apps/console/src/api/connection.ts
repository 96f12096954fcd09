import { Stream } from '@covey/client';
import { createContext, useEffect, useState } from 'react';
import { ORIGIN } from './client';
import { refresh, refreshChanged } from './queries';
import { leaveIfSignedOut } from './query-client';

export const StreamContext = createContext<Stream | undefined>(undefined);

/** Holds the page's one socket, and keeps every query in step with the server. */
export function useConnection(): { stream?: Stream; lost: boolean } {
  const [stream, setStream] = useState<Stream>();
  const [lost, setLost] = useState(false);

  useEffect(() => {
    const opened = new Stream({
      url: ORIGIN,
      onChange: refreshChanged,
      onRefused: leaveIfSignedOut,
      onConnection(connected) {
        setLost(!connected);
        // A browser is not told why a socket was refused, so ask whether the sign-in still holds.
        refresh(connected ? [] : ['me']);
      },
    });
    setStream(opened);

    const listeners = new AbortController();
    const wake = (): void => {
      if (!document.hidden) opened.wake();
    };
    document.addEventListener('visibilitychange', wake, { signal: listeners.signal });
    window.addEventListener('online', () => opened.wake(), { signal: listeners.signal });
    return () => {
      listeners.abort();
      opened.close();
    };
  }, []);

  return { stream, lost };
}
