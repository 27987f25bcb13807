import { useJson } from '../api/poll';
import type { Queue } from '../api/types';
import { urls } from '../api/urls';
import { usePlace } from '../state/place';
import { type Option, Select } from './select';

/** Edits one of the URL's parameters, and goes back to the list's first page. */
export function Filter({ label, parameter, options }: { label: string; parameter: string; options: Option[] }) {
  const place = usePlace();
  return (
    <Select
      label={label}
      value={place.get(parameter)}
      options={options}
      onChange={(value) => place.update({ [parameter]: value, offset: undefined })}
    />
  );
}

export function QueueFilter({ partition }: { partition: string }) {
  const queues = useJson<Queue[]>(urls.queues(partition)).data ?? [];
  const options = queues.map(({ queueName }): Option => [queueName, queueName]);
  return <Filter label="Queue" parameter="queue" options={[['', 'Any queue'], ...options]} />;
}

/** A filter that only a link sets. It is shown while it applies, so that it can be lifted. */
export function LinkedFilter({ label, parameter }: { label: string; parameter: string }) {
  if (usePlace().get(parameter) === '') return null;
  return <Filter label={label} parameter={parameter} options={[['', `Any ${parameter}`]]} />;
}
