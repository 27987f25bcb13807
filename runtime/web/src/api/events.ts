import { useCallback } from 'preact/hooks';
import { fetchJson } from './fetch';
import { type Polled, storeRestMs, usePoll } from './poll';
import type { SchedulerEvent } from './types';
import { type Query, urls, withQuery } from './urls';

export interface Span {
  since?: number;
  until?: number;
}

const skippedAtOnce = 1000;

/** The latest `count` events that match and lie in the span, newest first. */
export function useEvents(
  query: Query,
  count: number,
  { since = 0, until = Infinity }: Span,
): Polled<SchedulerEvent[]> {
  const filter = withQuery('', query);
  const load = useCallback(
    async (signal: AbortSignal) => {
      const found: SchedulerEvent[] = [];
      let next: Query = { ...Object.fromEntries(new URLSearchParams(filter)), count };
      // The server has no filter for time, so the events after the span are read and skipped.
      for (;;) {
        const { events } = await fetchJson<{ events: SchedulerEvent[] }>(urls.events(next), signal);
        found.push(...events.filter(({ time }) => time >= since && time <= until).reverse());
        const [oldest] = events;
        if (!oldest || oldest.time < since || found.length >= count || until === Infinity) return found.slice(0, count);
        next = { ...next, before: oldest.id, count: skippedAtOnce };
      }
    },
    [filter, count, since, until],
  );
  return usePoll(load, until === Infinity ? undefined : storeRestMs);
}
