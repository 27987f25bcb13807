import { useEffect, useRef, useState } from 'preact/hooks';
import { Place, usePlace } from '../state/place';

const typingPauseMs = 200;

/** Edits the URL's `search`. The key `/` jumps to it. */
export function SearchBox({ label }: { label: string }) {
  const place = usePlace();
  const applied = place.get('search');
  const input = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState<string>();
  useEffect(() => {
    if (draft === undefined) return;
    if (draft === applied) {
      setDraft((latest) => (latest === applied ? undefined : latest));
      return;
    }
    const timer = setTimeout(() => {
      const current = new Place(location.hash);
      if (current.page === place.page) current.update({ search: draft, offset: undefined });
    }, typingPauseMs);
    return () => clearTimeout(timer);
  }, [draft, applied, place.page]);
  useEffect(() => {
    const jump = (event: KeyboardEvent) => {
      if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target === input.current) return;
      event.preventDefault();
      input.current?.select();
    };
    addEventListener('keydown', jump);
    return () => removeEventListener('keydown', jump);
  }, []);
  return (
    <input
      ref={input}
      type="search"
      aria-label={label}
      aria-keyshortcuts="/"
      placeholder={label}
      spellcheck={false}
      value={draft ?? applied}
      onInput={(event) => setDraft(event.currentTarget.value)}
    />
  );
}
