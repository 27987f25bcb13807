import type { EvictedPod, FailedPod, Pod, StartedPod, WaitingPod } from '../../api/what_if_types';
import { ApplicationLink, Name } from '../../components/links';
import type { Column } from '../../components/table';
import { formatCount } from '../../format';
import { formatDelays, formatSome, type Group } from './groups';

type Member = Pod & { node?: string };

function Pods({ group: { first, members } }: { group: Group<Member> }) {
  if (members.length === 1) return <Name text={first.pod} />;
  return (
    <details class="pod">
      <summary>{formatCount(members.length, 'pod')}</summary>
      <ul class="members">
        {members.map(({ pod, node }) => (
          <li key={pod}>
            {pod} {node && <span class="muted">on {node}</span>}
          </li>
        ))}
      </ul>
    </details>
  );
}

/** A submitted application, like a new queue or node, exists only in the copy, and so has no page to link to. */
function Application({ pod: { application, submitted } }: { pod: Pod }) {
  if (!submitted) return <ApplicationLink id={application} />;
  return (
    <>
      <Name text={application} /> <span class="pill info">Submitted</span>
    </>
  );
}

const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

function Cause({ group: { first, members } }: { group: Group<EvictedPod> }) {
  const pods = formatSome(members.flatMap((member) => member.for?.pod || []));
  return (
    <>
      {capitalized(first.why)}
      {/* A gang's placeholder has no name, so its application stands for it. */}
      {first.for && <p class="muted">For {pods || first.for.application}</p>}
    </>
  );
}

function replacementText({ first, members }: Group<EvictedPod>): string {
  if (!first.replacement) return 'None: no controller creates it again';
  if ('why' in first.replacement) return `Waits: ${first.replacement.why}`;
  const starts = members.flatMap(({ replacement }) => (replacement && 'node' in replacement ? replacement : []));
  return `Starts on ${formatSome(starts.map(({ node }) => node))} ${formatDelays(starts)}`;
}

const who: Column<Group<Member>>[] = [
  { title: 'Application', width: '16%', kind: 'prose', cell: ({ first }) => <Application pod={first} /> },
  { title: 'Queue', width: '12%', kind: 'prose', cell: ({ first }) => <Name text={first.queue || '–'} /> },
  { title: 'Pods', width: '18%', kind: 'prose', cell: (group) => <Pods group={group} /> },
];

const when: Column<Group<{ afterSeconds: number }>> = {
  title: 'When',
  width: '8rem',
  kind: 'prose',
  cell: ({ members }) => formatDelays(members),
};

const where: Column<Group<{ node: string }>> = {
  title: 'Node',
  kind: 'prose',
  cell: ({ members }) => <Name text={formatSome(members.map(({ node }) => node))} />,
};

const why: Column<Group<WaitingPod>> = { title: 'Why', kind: 'prose', cell: ({ first }) => first.why };

export const startedColumns: Column<Group<StartedPod>>[] = [...who, when, where];
export const waitingColumns: Column<Group<WaitingPod>>[] = [...who, why];
export const failedColumns: Column<Group<FailedPod>>[] = [...who, when, why];
export const evictedColumns: Column<Group<EvictedPod>>[] = [
  ...who,
  when,
  { ...where, width: '9%' },
  { title: 'Why', kind: 'prose', cell: (group) => <Cause group={group} /> },
  { title: 'Replacement', kind: 'prose', cell: replacementText },
];
