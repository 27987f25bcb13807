import { type Span, useEvents } from '../api/events';
import type { SchedulerEvent } from '../api/types';
import type { Query } from '../api/urls';
import { formatCode, formatTime } from '../format';
import { usePlace } from '../state/place';
import { ApplicationLink, NodeLink, QueueLink } from './links';
import { Loaded } from './loaded';
import { Step } from './pager';
import { Panel } from './panel';
import { type Column, Table } from './table';

function Subject({ event }: { event: SchedulerEvent }) {
  if (event.type === 'node') return <NodeLink id={event.objectID} />;
  if (event.type === 'queue') return <QueueLink path={event.objectID} />;
  return <ApplicationLink id={event.type === 'request' ? (event.referenceID ?? '') : event.objectID} at={event.time} />;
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
const subject: Column<SchedulerEvent> = {
  title: 'Subject',
  width: '25%',
  kind: 'prose',
  cell: (event) => <Subject event={event} />,
};
const message: Column<SchedulerEvent> = { title: 'Message', kind: 'prose', cell: (event) => event.message };

/** The events that match, newest first and `count` to a page. The URL lists where each page after the first begins. */
export function Events({ query, count, span = {} }: { query: Query; count: number; span?: Span }) {
  const place = usePlace();
  const starts = place.get('before').match(/\d+/g) ?? [];
  const answer = useEvents({ ...query, before: starts.at(-1) }, count + 1, span);
  const hasSubject = query.objectID === undefined && query.application === undefined;
  const hasOlder = (answer.data?.length ?? 0) > count;
  const go = (pages: unknown[]) => place.update({ before: [...new Set(pages.map(String))].join('-') });
  return (
    <Panel title="Events">
      <Loaded from={answer}>
        {(events) => (
          <Table
            columns={hasSubject ? [time, subject, kind, message] : [time, kind, message]}
            rows={events.slice(0, count)}
            rowKey={(event) => event.id}
            empty="No events are on record."
            minWidth="44rem"
          />
        )}
      </Loaded>
      {(hasOlder || starts.length > 0) && (
        <footer class="pager">
          <span>{starts.length > 0 ? `Page ${starts.length + 1}` : `The latest ${count}`}</span>
          <Step label="Newer" possible={starts.length > 0} onStep={() => go(starts.slice(0, -1))} />
          <Step label="Older" possible={hasOlder} onStep={() => go([...starts, answer.data?.[count - 1]?.id])} />
        </footer>
      )}
    </Panel>
  );
}
