import { useJson } from '../../api/poll';
import type { Fault, Health } from '../../api/types';
import { urls } from '../../api/urls';
import { Age } from '../../components/age';
import { Loaded } from '../../components/loaded';
import { Panel } from '../../components/panel';
import { Status } from '../../components/status';
import { formatCount } from '../../format';
import { usePlace } from '../../state/place';

const faultsShown = 5;

function Faults({ title, tone, faults }: { title: string; tone: string; faults: Fault[] }) {
  const place = usePlace();
  return (
    <li>
      <i class={`dot ${faults.length > 0 ? tone : 'good'}`} />
      {title}: {faults.length > 0 ? formatCount(faults.length, 'fault') : 'no fault'}
      {faults.slice(0, faultsShown).map(({ partition, nodeID, message }, index) => (
        <p key={index} class={tone}>
          {message.charAt(0).toUpperCase() + message.slice(1)}.{' '}
          {nodeID !== undefined && <a href={place.link('node', { partition, id: nodeID })}>See the node</a>}
        </p>
      ))}
    </li>
  );
}

function Checks({ health: { shim, checked, faults }, partition }: { health: Health; partition: string }) {
  const of = (owner?: string) => faults.filter((fault) => fault.partition === owner);
  const others = new Set(faults.flatMap((fault) => fault.partition ?? []).filter((name) => name !== partition));
  return (
    <ul class="checks">
      <li>
        <i class={`dot ${shim.connected ? 'good' : 'bad'}`} />
        The shim is {shim.connected ? 'connected' : 'not connected'}
        {shim.message && <p class="bad">{shim.message}</p>}
      </li>
      {checked !== undefined && <Faults title={`This partition, ${partition}`} tone="bad" faults={of(partition)} />}
      {checked !== undefined && <Faults title="The scheduler" tone="bad" faults={of(undefined)} />}
      {[...others].map((name) => (
        <Faults key={name} title={`Another partition, ${name}`} tone="warn" faults={of(name)} />
      ))}
      <li class="muted">
        {checked === undefined ? (
          'No check has run yet.'
        ) : (
          <>
            Checked <Age since={checked} /> ago
          </>
        )}
      </li>
    </ul>
  );
}

function statusOf({ shim, checked, faults }: Health, partition: string): string {
  if (!shim.connected) return 'disconnected';
  if (checked === undefined) return 'unchecked';
  return faults.some((fault) => (fault.partition ?? partition) === partition) ? 'unhealthy' : 'healthy';
}

export function HealthPanel({ partition }: { partition: string }) {
  const answer = useJson<Health>(urls.health);
  const status = answer.error ? 'unknown' : answer.data && statusOf(answer.data, partition);
  return (
    <Panel title="Health" aside={status && <Status status={status} />}>
      <Loaded from={answer}>{(health) => <Checks health={health} partition={partition} />}</Loaded>
    </Panel>
  );
}
