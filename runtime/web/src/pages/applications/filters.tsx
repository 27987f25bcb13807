import { useJson } from '../../api/poll';
import type { Queue } from '../../api/types';
import { type Query, urls } from '../../api/urls';
import { SearchBox } from '../../components/search_box';
import { type Option, Select } from '../../components/select';
import { formatCode } from '../../format';
import { reasonLabels } from '../../reasons';
import { type Place, usePlace } from '../../state/place';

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
  const place = usePlace();
  const queues = useJson<Queue[]>(urls.queues(partition)).data ?? [];
  const filter = (label: string, parameter: string, options: Option[]) => (
    <Select
      label={label}
      value={place.get(parameter)}
      options={options}
      onChange={(value) => place.update({ [parameter]: value, offset: undefined })}
    />
  );
  const viewOptions = views.map(({ show, label }): Option => [show, label]);
  return (
    <div class="controls">
      <SearchBox label="Search ID, queue or user" />
      {filter('Status', 'show', viewOptions)}
      {filter('Queue', 'queue', [['', 'Any queue'], ...queues.map(({ queueName }): Option => [queueName, queueName])])}
      {filter('Reason', 'reason', [['', 'Any reason'], ...reasonLabels])}
      {place.get('user') && filter('User', 'user', [['', 'Any user']])}
    </div>
  );
}
