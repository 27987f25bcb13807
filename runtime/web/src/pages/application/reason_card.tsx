import type { ComponentChildren } from 'preact';
import type { LeavingPod, Reason } from '../../api/types';
import { Bar } from '../../components/bar';
import { Facts } from '../../components/facts';
import { ApplicationLink, NodeLink } from '../../components/links';
import { formatCode, formatCount, formatNumber, formatTime } from '../../format';
import { reasonLabel } from '../../reasons';
import { formatResource } from '../../resources';

interface Share {
  key: string;
  name: ComponentChildren;
  amount: number;
}

function Ranking({ title, shares, format }: { title: string; shares: Share[]; format: (amount: number) => string }) {
  if (shares.length === 0) return null;
  const most = Math.max(...shares.map(({ amount }) => amount));
  return (
    <div class="ranking">
      <h4>{title}</h4>
      <ul aria-label={title}>
        {shares.map(({ key, name, amount }) => (
          <li key={key}>
            <span>{name}</span>
            <Bar whole={most} parts={[['foreign', amount]]} />
            <span class="number">{format(amount)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

function LeavingPods({ pods }: { pods: LeavingPod[] }) {
  return (
    <ul aria-label="Leaving pods">
      {pods.map(({ pod, applicationID, nodeID, evictAt }) => (
        <li key={pod}>
          {pod}
          {applicationID !== undefined && (
            <>
              {' of '}
              <ApplicationLink id={applicationID} />
            </>
          )}
          {' on '}
          <NodeLink id={nodeID} />
          {evictAt !== undefined && `, under notice until ${formatTime(evictAt)}`}
        </li>
      ))}
    </ul>
  );
}

export function ReasonCard({ reason }: { reason: Reason }) {
  const { resource } = reason;
  const format = (amount: number) => (resource === undefined ? formatNumber(amount) : formatResource(resource, amount));
  const given = (amount?: number) => amount !== undefined && format(amount);
  const holders = (reason.holders ?? []).map(({ applicationID, used }) => ({
    key: applicationID,
    name: <ApplicationLink id={applicationID} />,
    amount: used,
  }));
  const nodes = Object.entries(reason.nodes ?? {})
    .map(([rule, amount]) => ({ key: rule, name: formatCode(rule), amount }))
    .sort((a, b) => b.amount - a.amount);
  return (
    <article class="reason">
      <h3>
        <span class="pill warn">{reasonLabel(reason.code)}</span>
        {reason.asks > 0 && <span class="muted">{formatCount(reason.asks, 'ask')}</span>}
      </h3>
      <p class="message">{reason.message}</p>
      {reason.help && (
        <p class="help">
          <b>What would help</b> {reason.help}
        </p>
      )}
      {reason.preemption && (
        <p class="help">
          <b>Preemption</b> {reason.preemption.message}
        </p>
      )}
      {reason.preemption?.leaving && <LeavingPods pods={reason.preemption.leaving} />}
      <Facts
        facts={[
          ['Node', reason.node !== undefined && <NodeLink id={reason.node} />],
          ['Asked', given(reason.asked)],
          ['In use', given(reason.used)],
          ['Limit', given(reason.limit)],
          ['Missing', given(reason.missing)],
        ]}
      />
      <div class="rankings">
        <Ranking title="Largest holders" shares={holders} format={format} />
        <Ranking title="Nodes by obstacle" shares={nodes} format={formatNumber} />
      </div>
    </article>
  );
}
