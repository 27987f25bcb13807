import type { Query } from '../../api/urls';
import { Filter, LinkedFilter, QueueFilter } from '../../components/filter';
import { SearchBox } from '../../components/search_box';
import type { Option } from '../../components/select';
import { formatCode } from '../../format';
import { reasonLabels } from '../../reasons';
import type { Place } from '../../state/place';

const statuses = 'running degraded reserving waiting idle resuming completing failing completed failed rejected'.split(
  ' ',
);

const views: { show: string; label: string; query: Query }[] = [
  { show: '', label: 'Any status', query: {} },
  { show: 'live', label: 'Live', query: { ended: 'false' } },
  { show: 'asking', label: 'With waiting asks', query: { waiting: 'true' } },
  { show: 'ended', label: 'Ended', query: { ended: 'true' } },
  ...statuses.map((status) => ({ show: status, label: formatCode(status), query: { status } })),
];

/** The server's parameters for the filters in the URL. */
export function filterQuery(place: Place): Query {
  const show = place.get('show');
  return {
    ...(views.find((view) => view.show === show)?.query ?? { status: show }),
    search: place.get('search').trim(),
    queue: place.get('queue'),
    user: place.get('user'),
    reason: place.get('reason'),
  };
}

export function Filters({ partition }: { partition: string }) {
  const viewOptions = views.map(({ show, label }): Option => [show, label]);
  return (
    <div class="controls">
      <SearchBox label="Search ID, queue, user or pod" />
      <Filter label="Status" parameter="show" options={viewOptions} />
      <QueueFilter partition={partition} />
      <Filter label="Reason" parameter="reason" options={[['', 'Any reason'], ...reasonLabels]} />
      <LinkedFilter label="User" parameter="user" />
    </div>
  );
}
