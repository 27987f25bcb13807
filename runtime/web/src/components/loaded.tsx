import type { ComponentChildren } from 'preact';
import { describeFailure } from '../api/fetch';
import type { Polled } from '../api/poll';

/** Shows the data once there is some, and until then why there is none. */
export function Loaded<Data>({ from, children }: { from: Polled<Data>; children: (data: Data) => ComponentChildren }) {
  if (from.data !== undefined) return <>{children(from.data)}</>;
  if (!from.error) return <p class="empty loading">Loading…</p>;
  return <p class="empty">{describeFailure(from.error)}</p>;
}
