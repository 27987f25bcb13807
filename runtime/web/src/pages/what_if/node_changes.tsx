import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useJson } from '../../api/poll';
import type { List, NodeSummary } from '../../api/types';
import { urls } from '../../api/urls';
import type { Draft } from './draft';

function Suggestions({ partition, search }: { partition: string; search: string }) {
  const nodes = useJson<List<NodeSummary>>(urls.nodes(partition, { search, limit: 20 })).data?.items ?? [];
  return (
    <>
      {nodes.map(({ nodeID }) => (
        <option key={nodeID} value={nodeID} />
      ))}
    </>
  );
}

interface NameProps {
  label: string;
  partition: string;
  name: string;
  onName: (name: string) => void;
}

/** A cluster may have thousands of nodes, so the scheduler is asked for those that match what is typed. */
function NodeName({ label, partition, name, onName }: NameProps) {
  const list = useId();
  const input = useRef<HTMLInputElement>(null);
  const [isFocused, setFocused] = useState(false);
  useLayoutEffect(() => {
    if (input.current?.value === '') input.current.focus();
  }, []);
  return (
    <>
      <input
        ref={input}
        class="node-name"
        aria-label={label}
        placeholder="A node’s name"
        list={list}
        required
        autocomplete="off"
        spellcheck={false}
        value={name}
        onInput={(event) => onName(event.currentTarget.value)}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
      />
      <datalist id={list}>{isFocused && <Suggestions partition={partition} search={name.trim()} />}</datalist>
    </>
  );
}

interface Props {
  partition: string;
  draft: Draft;
  onEdit: (changes: Partial<Draft>) => void;
}

export function NodeChanges({ partition, draft: { drain, addNodes }, onEdit }: Props) {
  return (
    <>
      {drain.map((name, index) => (
        <div key={`drain ${index}`} class="fields">
          Drain
          <NodeName
            label="Node to drain"
            partition={partition}
            name={name}
            onName={(next) => onEdit({ drain: drain.with(index, next) })}
          />
          <button type="button" onClick={() => onEdit({ drain: drain.toSpliced(index, 1) })}>
            Remove
          </button>
        </div>
      ))}
      {addNodes.map(({ count, like }, index) => (
        <div key={`add ${index}`} class="fields">
          Add
          <input
            type="number"
            aria-label="Number of nodes to add"
            min={1}
            required
            value={count}
            onInput={(event) => onEdit({ addNodes: addNodes.with(index, { count: event.currentTarget.value, like }) })}
          />
          like
          <NodeName
            label="Node to copy"
            partition={partition}
            name={like}
            onName={(next) => onEdit({ addNodes: addNodes.with(index, { count, like: next }) })}
          />
          <button type="button" onClick={() => onEdit({ addNodes: addNodes.toSpliced(index, 1) })}>
            Remove
          </button>
        </div>
      ))}
      <div class="fields">
        <button type="button" onClick={() => onEdit({ drain: [...drain, ''] })}>
          Drain a node
        </button>
        <button type="button" onClick={() => onEdit({ addNodes: [...addNodes, { count: '1', like: '' }] })}>
          Add nodes
        </button>
      </div>
    </>
  );
}
