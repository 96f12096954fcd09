import { useEffect } from 'react';

/** Takes files that are dropped anywhere on the page, which the browser would otherwise open. */
export function useDroppedFiles(onDrop: (files: File[]) => unknown): void {
  useEffect(() => {
    function receive(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      if (event.type === 'drop') onDrop([...event.dataTransfer.files]);
    }
    const listeners = new AbortController();
    window.addEventListener('dragover', receive, { signal: listeners.signal });
    window.addEventListener('drop', receive, { signal: listeners.signal });
    return () => listeners.abort();
  }, [onDrop]);
}
