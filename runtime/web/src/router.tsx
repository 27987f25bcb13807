import type { FunctionComponent } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Partition } from './api/types';
import { Notice } from './components/notice';
import { ApplicationPage } from './pages/application/page';
import { ApplicationsPage } from './pages/applications/page';
import { HistoryPage } from './pages/history/page';
import { NodePage } from './pages/node/page';
import { NodesPage } from './pages/nodes/page';
import { OverviewPage } from './pages/overview/page';
import { QueuesPage } from './pages/queues/page';
import { ShadowPage } from './pages/shadow/page';
import { UsagePage } from './pages/usage/page';
import { WhatIfPage } from './pages/what_if/page';
import { usePlace } from './state/place';
import { isReturnVisit } from './state/scroll';

const pages = new Map<string, FunctionComponent<{ partition: Partition }>>([
  ['', OverviewPage],
  ['queues', QueuesPage],
  ['applications', ApplicationsPage],
  ['application', ApplicationPage],
  ['nodes', NodesPage],
  ['node', NodePage],
  ['history', HistoryPage],
  ['usage', UsagePage],
  ['what-if', WhatIfPage],
  ['shadow', ShadowPage],
]);

/** Moves the scroll position and the keyboard's focus to the top, as a browser does for a new document. */
function useFreshStart(identity: string): void {
  const shown = useRef(identity);
  useEffect(() => {
    if (shown.current === identity) return;
    shown.current = identity;
    if (!isReturnVisit()) scrollTo(0, 0);
    if (document.activeElement === document.body) document.querySelector('main')?.focus({ preventScroll: true });
  }, [identity]);
}

export function Router({ partitions, chosen }: { partitions: Partition[]; chosen: string }) {
  const place = usePlace();
  const identity = JSON.stringify([chosen, place.page, place.get('id'), place.get('run'), place.get('at')]);
  useFreshStart(identity);
  const partition = partitions.find(({ name }) => name === chosen);
  const Page = pages.get(place.page);
  if (partitions.length === 0) {
    return (
      <Notice title="Waiting for a cluster">
        No resource manager has registered yet. Connect a shim, or try <code>troupe demo</code>.
      </Notice>
    );
  }
  if (!partition) {
    return (
      <Notice title="No such partition">
        There is no partition named <b>{chosen}</b>. <a href="#/">Go to the overview</a>.
      </Notice>
    );
  }
  if (!Page) {
    return (
      <Notice title="No such page">
        <a href={place.link('')}>Go to the overview</a>.
      </Notice>
    );
  }
  return <Page key={identity} partition={partition} />;
}
