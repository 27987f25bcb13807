import type { Query } from '../api/urls';
import { usePlace } from '../state/place';

/** A name that wraps after its dots and colons where it can. Long names often differ only at the end, so none is cut. */
export function Name({ text }: { text: string }) {
  return <>{text.split(/(?<=[.:/@])/).flatMap((part, index) => (index > 0 ? [<wbr key={index} />, part] : [part]))}</>;
}

export function NameLink({ page, query, name }: { page: string; query: Query; name: string }) {
  const place = usePlace();
  if (name === '') return <>–</>;
  return (
    <a class="name" href={place.link(page, query)} title={name}>
      <Name text={name.replace(/^system:serviceaccount:/, 'sa:')} />
    </a>
  );
}

/** An ID may be used again. `run` or `at` picks one run; without them, the link leads to the latest. */
export function ApplicationLink({ id, run, at }: { id: string; run?: number; at?: number }) {
  return <NameLink page="application" query={{ id, run, at }} name={id} />;
}

export const NodeLink = ({ id }: { id: string }) => <NameLink page="node" query={{ id }} name={id} />;

export function QueueLink({ path, page = 'applications' }: { path: string; page?: string }) {
  return <NameLink page={page} query={{ queue: path }} name={path} />;
}

export function UserLink({ name, page = 'applications' }: { name: string; page?: string }) {
  return <NameLink page={page} query={{ user: name }} name={name} />;
}
