// The URLs are relative, so the page also works below a proxy's prefix.

export type Query = Record<string, string | number | undefined>;

/** Leaves out the parameters that are undefined or empty. */
export function withQuery(path: string, query: Query = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== '') parameters.set(name, String(value));
  }
  const text = parameters.toString().replaceAll('+', '%20');
  return text ? `${path}?${text}` : path;
}

// A browser resolves the segments `.` and `..` even when they are escaped, so those names go in the query.
function objectUrl(prefix: string, id: string, suffix: string, query?: Query): string {
  return id === '.' || id === '..'
    ? withQuery(`${prefix}/-${suffix}`, { ...query, id })
    : withQuery(`${prefix}/${encodeURIComponent(id)}${suffix}`, query);
}

const native = (partition: string) => `troupe/v1/partition/${encodeURIComponent(partition)}`;

export const urls = {
  partitions: 'ws/v1/partitions',
  configRefusals: 'troupe/v1/config/refusals',
  config: 'ws/v1/config',
  whatIf: 'troupe/v1/what-if',
  shadow: 'troupe/v1/shadow',
  health: 'troupe/v1/health',
  events: (query: Query) => withQuery('troupe/v1/events', query),
  history: (partition: string, after?: number) => withQuery(`${native(partition)}/history`, { after }),
  room: (partition: string) => `${native(partition)}/room`,
  waiting: (partition: string) => `${native(partition)}/waiting`,
  queues: (partition: string) => `${native(partition)}/queues`,
  applications: (partition: string, query: Query) => withQuery(`${native(partition)}/applications`, query),
  application: (partition: string, id: string, query: Query) =>
    objectUrl(`${native(partition)}/application`, id, '', query),
  why: (partition: string, id: string) => objectUrl(`${native(partition)}/application`, id, '/why'),
  runs: (partition: string, query: Query) => withQuery(`${native(partition)}/runs`, query),
  run: (partition: string, id: string, query: Query) => objectUrl(`${native(partition)}/run`, id, '', query),
  runOf: (partition: string, id: string, query: Query) =>
    objectUrl(`${native(partition)}/application`, id, '/run', query),
  pods: (partition: string, query: Query) => withQuery(`${native(partition)}/pods`, query),
  usage: (partition: string, query: Query) => withQuery(`${native(partition)}/usage`, query),
  usageSeries: (partition: string, query: Query) => withQuery(`${native(partition)}/usage/series`, query),
  nodes: (partition: string, query: Query) => withQuery(`${native(partition)}/nodes`, query),
  devices: (partition: string, query: Query) => withQuery(`${native(partition)}/devices`, query),
  node: (partition: string, id: string) => objectUrl(`ws/v1/partition/${encodeURIComponent(partition)}/node`, id, ''),
};
