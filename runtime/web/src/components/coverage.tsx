import { Refusal } from '../api/fetch';
import type { Recorded } from '../api/history_types';
import type { Polled } from '../api/poll';
import { formatCount, formatTime } from '../format';

/** Says since when the history counts, and what is wrong with it. */
export function CoverageNote({ of: { data, error } }: { of: Polled<Recorded> }) {
  if (!data) return null;
  const { store, since, lost } = data.history;
  const failure = error instanceof Refusal ? error.message : data.history.error;
  return (
    <div class="coverage" role="note" aria-label="History">
      {failure && <p class="warning">This may be out of date: {failure}</p>}
      {lost > 0 && <p class="warning">The history has gaps: {formatCount(lost, 'record')} could not be stored.</p>}
      <p class="muted">
        The history counts since {formatTime(since)}.{' '}
        {store === 'memory' && (
          <>
            A restart forgets it, unless Troupe has <code>--history</code>.
          </>
        )}
      </p>
    </div>
  );
}
