import { useState } from 'preact/hooks';
import { describeFailure, fetchText } from '../../api/fetch';
import { urls } from '../../api/urls';
import { Panel } from '../../components/panel';
import type { Draft } from './draft';
import { NodeChanges } from './node_changes';
import { TextField } from './text_field';

/** The route adds the checksum and the settings after the partitions, and a queue file may not have those. */
async function queuesInForce(): Promise<string> {
  return (await fetchText(urls.config, new AbortController().signal)).replace(/^checksum:.*/ms, '');
}

function Configuration({ text, onText }: { text: string; onText: (text: string) => void }) {
  const [failure, setFailure] = useState<string>();
  const load = () => {
    setFailure(undefined);
    queuesInForce().then(onText, (error: unknown) => setFailure(describeFailure(error)));
  };
  return (
    <>
      <TextField
        label="Queue configuration"
        placeholder="Queue YAML, a ConfigMap or Helm values. If this is empty, the configuration in force stays."
        text={text}
        onText={onText}
      >
        <button type="button" onClick={load}>
          {text === '' ? 'Start from the one in force' : 'Go back to the one in force'}
        </button>
      </TextField>
      {failure && (
        <p class="failure" role="alert">
          {failure}
        </p>
      )}
    </>
  );
}

interface Props {
  partition: string;
  draft: Draft;
  isAsking: boolean;
  onEdit: (changes: Partial<Draft>) => void;
  onAsk: () => void;
}

export function Form({ partition, draft, isAsking, onEdit, onAsk }: Props) {
  const word = (label: string, field: 'namespace' | 'user' | 'within', placeholder: string) => (
    <label>
      {label}
      <input
        placeholder={placeholder}
        spellcheck={false}
        autocapitalize="off"
        value={draft[field]}
        onInput={(event) => onEdit({ [field]: event.currentTarget.value })}
      />
    </label>
  );
  const submit = (event: Event) => {
    event.preventDefault();
    if (!isAsking) onAsk();
  };
  return (
    <form class="stack" onSubmit={submit}>
      <div class="columns two">
        <Panel title="Change the queues">
          <div class="form">
            <Configuration text={draft.config} onText={(config) => onEdit({ config })} />
          </div>
        </Panel>
        <Panel title="Submit work">
          <div class="form">
            <TextField
              label="Manifest"
              placeholder="A manifest, as for kubectl apply."
              text={draft.manifest}
              onText={(manifest) => onEdit({ manifest })}
            />
            {draft.manifest !== '' && (
              <div class="fields">
                {word('Namespace', 'namespace', 'If the manifest names none')}
                {word('User', 'user', 'Who submits it')}
              </div>
            )}
          </div>
        </Panel>
      </div>
      <Panel title="Change the nodes">
        <div class="form">
          <NodeChanges partition={partition} draft={draft} onEdit={onEdit} />
        </div>
      </Panel>
      <div class="fields">
        <button class="primary" aria-disabled={isAsking}>
          {isAsking ? 'Planning…' : 'See what would happen'}
        </button>
        {word('Look ahead', 'within', 'Automatic, or such as 10m')}
      </div>
    </form>
  );
}
