// The browser would restore the scroll position before a view has its data, when the page is still too short.

const patienceMs = 5000;
const positions = new Map<number, number>();

/** Names the current entry of the browser's history. */
function entryKey(): number {
  if (typeof history.state !== 'number') history.replaceState(Math.random(), '');
  return history.state as number;
}

/** Goes to `top` as the view grows, until the user takes over. */
function returnTo(top: number, signal: AbortSignal): void {
  const observer = new ResizeObserver(() => scrollTo(0, top));
  const stop = () => observer.disconnect();
  observer.observe(document.body);
  for (const type of ['wheel', 'pointerdown', 'keydown']) addEventListener(type, stop, { signal, passive: true });
  signal.addEventListener('abort', stop);
  setTimeout(stop, patienceMs);
}

/** Makes Back and Forward return to where the user was. */
export function keepScrollPositions(): void {
  history.scrollRestoration = 'manual';
  let shown = entryKey();
  let visit = new AbortController();
  addEventListener('hashchange', () => {
    positions.set(shown, scrollY);
    shown = entryKey();
    visit.abort();
    visit = new AbortController();
    const top = positions.get(shown);
    if (top !== undefined) returnTo(top, visit.signal);
  });
}

export const isReturnVisit = () => positions.has(entryKey());
