import { useJson } from '../api/poll';
import type { SchedulerEvent } from '../api/types';
import { type Query, urls } from '../api/urls';
import { formatCode, formatTime } from '../format';
import { ApplicationLink, NodeLink, QueueLink } from './links';
import { Loaded } from './loaded';
import { Panel } from './panel';
import { type Column, Table } from './table';

function Subject({ event }: { event: SchedulerEvent }) {
  if (event.type === 'node') return <NodeLink id={event.objectID} />;
  if (event.type === 'queue') return <QueueLink path={event.objectID} />;
  return <ApplicationLink id={event.type === 'request' ? (event.referenceID ?? '') : event.objectID} />;
}

const time: Column<SchedulerEvent> = {
  title: 'Time',
  width: '7rem',
  kind: 'prose',
  cell: (event) => <span class="muted">{formatTime(event.time)}</span>,
};
const kind: Column<SchedulerEvent> = {
  title: 'Event',
  width: '11rem',
  cell: (event) => <span class={`pill ${event.warning ? 'warn' : ''}`}>{formatCode(event.detail)}</span>,
};
const subject: Column<SchedulerEvent> = { title: 'Subject', width: '20%', cell: (event) => <Subject event={event} /> };
const message: Column<SchedulerEvent> = { title: 'Message', kind: 'prose', cell: (event) => event.message };

/** The latest `count` events that match, newest first. */
export function Events({ query, count }: { query: Query; count: number }) {
  const answer = useJson<{ events: SchedulerEvent[] }>(urls.events({ ...query, count }));
  const columns = query.objectID === undefined ? [time, subject, kind, message] : [time, kind, message];
  return (
    <Panel title="Events" aside={answer.data?.events.length === count && `The latest ${count}`}>
      <Loaded from={answer}>
        {({ events }) => (
          <Table
            columns={columns}
            rows={events.toReversed()}
            rowKey={(event) => event.id}
            empty="No events are on record."
            minWidth="44rem"
          />
        )}
      </Loaded>
    </Panel>
  );
}
