import { usePlace } from '../state/place';

function NameLink({ page, parameter, name }: { page: string; parameter: string; name: string }) {
  const place = usePlace();
  if (name === '') return <>–</>;
  return (
    <a class="name" href={place.link(page, { [parameter]: name })} title={name}>
      {name}
    </a>
  );
}

export const ApplicationLink = ({ id }: { id: string }) => <NameLink page="application" parameter="id" name={id} />;
export const NodeLink = ({ id }: { id: string }) => <NameLink page="node" parameter="id" name={id} />;
export const QueueLink = ({ path }: { path: string }) => <NameLink page="applications" parameter="queue" name={path} />;
export const UserLink = ({ name }: { name: string }) => <NameLink page="applications" parameter="user" name={name} />;
