import type { ComponentChildren } from 'preact';
import type { Resources } from '../api/types';
import { formatPercent } from '../format';
import { amountOf, formatAmount, resourceLabel, resourceNames } from '../resources';
import { Bar, type Fill, Legend } from './bar';

export function Tile(props: { label: string; value: string; note: ComponentChildren; children?: ComponentChildren }) {
  return (
    <div class="tile" role="group" aria-label={props.label}>
      <span class="label">{props.label}</span>
      <strong>{props.value}</strong>
      <span class="note">{props.note}</span>
      {props.children}
    </div>
  );
}

interface Use {
  capacity?: Resources;
  allocated?: Resources;
  /** Held by the pods of other schedulers. */
  foreign?: Resources;
  /** Unused, but on nodes that take no pods. */
  unschedulable?: Resources;
  free?: Resources;
}

function UseTile({ name, use }: { name: string; use: Use }) {
  const of = (part: keyof Use) => amountOf(use[part], name);
  const [whole, used] = [of('capacity'), of('allocated') + of('foreign')];
  const others: [Fill, number, string][] = [
    ['foreign', of('foreign'), 'by other schedulers'],
    ['closed', of('unschedulable'), 'unschedulable'],
  ];
  const marked = others.filter(([, amount]) => amount > 0);
  const free = use.free ? `, ${formatAmount(name, of('free'))} free` : '';
  return (
    <Tile
      label={resourceLabel(name)}
      value={formatPercent(used / whole)}
      note={`${formatAmount(name, used)} of ${formatAmount(name, whole)}${free}`}
    >
      <Bar
        whole={whole}
        parts={[['used', of('allocated')], ...marked.map(([fill, amount]): [Fill, number] => [fill, amount])]}
      />
      {marked.length > 0 && (
        <Legend items={marked.map(([fill, amount, words]) => [fill, `${formatAmount(name, amount)} ${words}`])} />
      )}
    </Tile>
  );
}

/** One tile for each resource. */
export function UseTiles(use: Use) {
  return (
    <>
      {resourceNames([use.capacity]).map((name) => (
        <UseTile key={name} name={name} use={use} />
      ))}
    </>
  );
}
