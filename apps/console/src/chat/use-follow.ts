import { useEffect, useRef, useState, type RefObject } from 'react';

const NEAR_BOTTOM_PX = 48;

interface Follow {
  scroller: RefObject<HTMLDivElement | null>;
  content: RefObject<HTMLDivElement | null>;
  following: boolean;
  follow(following: boolean): void;
}

/** Keeps the end of growing content in view, until the reader scrolls away from it. */
export function useFollow(): Follow {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(true);
  const state = useRef({ following, top: 0 }).current;

  function follow(next: boolean): void {
    state.following = next;
    setFollowing(next);
    if (!next || !scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    state.top = scroller.current.scrollTop;
  }

  useEffect(() => {
    const view = scroller.current!;
    function onScroll(): void {
      const gap = view.scrollHeight - view.clientHeight - view.scrollTop;
      const moved = view.scrollTop - state.top;
      state.top = view.scrollTop;
      // Content that shrinks also moves the view up, but leaves it at the very end.
      if (moved < 0) follow(gap < 2);
      else if (moved > 0 && gap < NEAR_BOTTOM_PX) follow(true);
    }
    // Someone who opens a row wants to read it, and not be carried past it.
    let opening = false;
    function onClick({ target }: Event): void {
      opening = (target as Element).closest('[aria-expanded="false"]') !== null;
    }
    const resizes = new ResizeObserver(() => {
      const gap = view.scrollHeight - view.clientHeight - view.scrollTop;
      if (state.following) follow(!opening || gap < NEAR_BOTTOM_PX);
      opening = false;
    });
    resizes.observe(view);
    resizes.observe(content.current!);
    const listeners = new AbortController();
    view.addEventListener('scroll', onScroll, { signal: listeners.signal });
    view.addEventListener('click', onClick, { signal: listeners.signal });
    return () => {
      resizes.disconnect();
      listeners.abort();
    };
  }, []);

  return { scroller, content, following, follow };
}
