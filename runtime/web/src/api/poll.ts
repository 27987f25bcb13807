import { useCallback, useContext, useEffect, useRef, useState } from 'preact/hooks';
import { PausedAt } from '../state/moment';
import { fetchJson, Refusal } from './fetch';

export interface Polled<Data> {
  data?: Data;
  error?: Error;
}

export type Load<Data> = (signal: AbortSignal, previous?: Data) => Promise<Data>;

const liveRestMs = 2000;

/** The history's routes may read a database. */
export const storeRestMs = 10_000;

/** Slow answers are asked for less often, so that a page adds little to a busy scheduler's work. */
function restMs(leastMs: number, tookMs: number): number {
  return Math.min(Math.max(leastMs, 10 * tookMs), 7.5 * leastMs);
}

/** Runs `step` now and again after each has ended, but not while the tab is hidden. */
function repeat(step: () => Promise<void>, leastRestMs: number, signal: AbortSignal): void {
  const run = async () => {
    const start = performance.now();
    await step();
    setTimeout(runOnceVisible, restMs(leastRestMs, performance.now() - start));
  };
  const runOnceVisible = () => {
    if (signal.aborted) return;
    if (document.hidden) document.addEventListener('visibilitychange', runOnceVisible, { once: true, signal });
    else void run();
  };
  void run();
}

const mayPass = (error: unknown) => !(error instanceof Refusal) || error.status >= 500;

/**
 * Keeps `load`'s result current, and loads at once when `version` changes. The last result stays until the next, and
 * through a failure that may pass, unless it answers another question.
 */
export function usePoll<Data>(load: Load<Data>, leastRestMs = liveRestMs, version?: string): Polled<Data> {
  const pausedAt = useContext(PausedAt);
  const [polled, setPolled] = useState<Polled<Data>>({});
  const latest = useRef<{ load?: Load<Data>; data?: Data }>({});
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const step = async () => {
      const previous = latest.current.load === load ? latest.current.data : undefined;
      const next: Polled<Data> = await load(signal, previous).then(
        (data) => ({ data }),
        (error: unknown) => ({ error: error as Error, data: mayPass(error) ? previous : undefined }),
      );
      if (signal.aborted) return;
      latest.current = { load, data: next.data };
      setPolled(next);
    };
    if (pausedAt === undefined) repeat(step, leastRestMs, signal);
    else void step();
    return () => controller.abort();
  }, [load, leastRestMs, version, pausedAt]);
  return polled;
}

function useFetch<Data>(url: string): Load<Data> {
  return useCallback((signal: AbortSignal) => fetchJson<Data>(url, signal), [url]);
}

export function useJson<Data>(url: string): Polled<Data> {
  return usePoll(useFetch<Data>(url));
}

/** For the history's routes. */
export function useStored<Data>(url: string, version?: string): Polled<Data> {
  return usePoll(useFetch<Data>(url), storeRestMs, version);
}

export function isMissing(polled: Polled<unknown>): boolean {
  return polled.error instanceof Refusal && polled.error.status === 404;
}
