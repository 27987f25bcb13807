import { createContext } from 'preact';
import { useCallback, useContext, useEffect, useRef, useState } from 'preact/hooks';
import { fetchJson, Refusal } from './fetch';

export interface Polled<Data> {
  data?: Data;
  error?: Error;
}

export type Load<Data> = (signal: AbortSignal, previous?: Data) => Promise<Data>;

/** While true, each view loads once and then stands still. */
export const Paused = createContext(false);

/** Slow answers are asked for less often, so that a page adds little to a busy scheduler's work. */
function restMs(tookMs: number): number {
  return Math.min(Math.max(2000, 10 * tookMs), 15_000);
}

/** Runs `step` now and again after each has ended, but not while the tab is hidden. */
function repeat(step: () => Promise<void>, signal: AbortSignal): void {
  const run = async () => {
    const start = performance.now();
    await step();
    setTimeout(runOnceVisible, restMs(performance.now() - start));
  };
  const runOnceVisible = () => {
    if (signal.aborted) return;
    if (document.hidden) document.addEventListener('visibilitychange', runOnceVisible, { once: true, signal });
    else void run();
  };
  void run();
}

/** Keeps `load`'s result current. The last result stays through a change of `load` and while the server is lost. */
export function usePoll<Data>(load: Load<Data>): Polled<Data> {
  const paused = useContext(Paused);
  const [polled, setPolled] = useState<Polled<Data>>({});
  const latest = useRef<{ load?: Load<Data>; data?: Data }>({});
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const step = async () => {
      const previous = latest.current.data;
      const next: Polled<Data> = await load(signal, previous).then(
        (data) => ({ data }),
        (error: unknown) => ({ error: error as Error, data: error instanceof Refusal ? undefined : previous }),
      );
      if (signal.aborted) return;
      latest.current = { load, data: next.data };
      setPolled(next);
    };
    if (!paused) repeat(step, signal);
    else if (latest.current.load !== load) void step();
    return () => controller.abort();
  }, [load, paused]);
  return polled;
}

export function useJson<Data>(url: string): Polled<Data> {
  return usePoll(useCallback((signal: AbortSignal) => fetchJson<Data>(url, signal), [url]));
}

export function isMissing(polled: Polled<unknown>): boolean {
  return polled.error instanceof Refusal && polled.error.status === 404;
}
