import type { Query } from '../../api/urls';
import { Filter, LinkedFilter, QueueFilter } from '../../components/filter';
import { SearchBox } from '../../components/search_box';
import type { Option } from '../../components/select';
import { statusLabel } from '../../components/status';
import { periods } from '../../periods';
import type { Place } from '../../state/place';

const outcomes = 'active completed preempted failed timed-out never-ran cancelled removed interrupted rejected'.split(
  ' ',
);

const outcomeOptions: Option[] = [
  ['', 'Any outcome'],
  ['evicted', 'Lost pods to preemption'],
  ...outcomes.map((outcome): Option => [outcome, statusLabel(outcome)]),
];

/** The server's parameters for the filters in the URL. */
export function filterQuery(place: Place): Query {
  const outcome = place.get('outcome');
  return {
    ...Object.fromEntries(
      ['application', 'queue', 'user', 'namespace', 'since'].map((name) => [name, place.get(name)]),
    ),
    ...(outcome === 'evicted' ? { evicted: 'true' } : { outcome }),
    search: place.get('search').trim(),
  };
}

export function Filters({ partition }: { partition: string }) {
  return (
    <div class="controls">
      <SearchBox label="Search ID, queue, user or pod" />
      <Filter label="Outcome" parameter="outcome" options={outcomeOptions} />
      <QueueFilter partition={partition} />
      <Filter label="Period" parameter="since" options={[['', 'Any time'], ...periods]} />
      <LinkedFilter label="Application" parameter="application" />
      <LinkedFilter label="User" parameter="user" />
      <LinkedFilter label="Namespace" parameter="namespace" />
    </div>
  );
}
