import type { ComponentChildren } from 'preact';
import type { Resources } from '../api/types';
import { formatPercent } from '../format';
import { amountOf, formatAmount, resourceLabel, resourceNames } from '../resources';
import { Bar } from './bar';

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

/** One tile for each resource. `foreign` is held by the pods of other schedulers. */
export function UseTiles({ capacity, used, foreign }: { capacity?: Resources; used?: Resources; foreign?: Resources }) {
  return (
    <>
      {resourceNames([capacity]).map((name) => {
        const [whole, ours, theirs] = [amountOf(capacity, name), amountOf(used, name), amountOf(foreign, name)];
        const note = `${formatAmount(name, ours + theirs)} of ${formatAmount(name, whole)}`;
        return (
          <Tile key={name} label={resourceLabel(name)} value={formatPercent((ours + theirs) / whole)} note={note}>
            <Bar
              whole={whole}
              parts={[
                ['used', ours],
                ['foreign', theirs],
              ]}
            />
          </Tile>
        );
      })}
    </>
  );
}
