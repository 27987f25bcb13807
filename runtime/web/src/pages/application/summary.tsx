import type { Act, ApplicationDetail, Resources } from '../../api/types';
import { Facts } from '../../components/facts';
import { QueueLink, UserLink } from '../../components/links';
import { Panel } from '../../components/panel';
import { formatMembers } from '../../components/status';
import { formatTime } from '../../format';
import { formatResources, resourceNames } from '../../resources';

const ifAny = (resources: Resources) => resourceNames([resources]).length > 0 && formatResources(resources);

const actLabels: Record<Act['act'], string> = {
  hold: 'Held by',
  release: 'Released by',
  cancel: 'Cancelled by',
  promote: 'Promoted by',
  demote: 'Promotion undone by',
};

const actFact = ({ act, by, time }: Act): [string, string] => [actLabels[act], `${by}, ${formatTime(time)}`];

export function Summary({ application }: { application: ApplicationDetail }) {
  const { groups, finishedTime, members, acts = [] } = application;
  return (
    <Panel title="Details">
      <Facts
        facts={[
          ['Queue', <QueueLink path={application.queueName} />],
          ['User', <UserLink name={application.user} />],
          ['Groups', groups.length > 0 && groups.join(', ')],
          ['Submitted', formatTime(application.submissionTime)],
          ...acts.map(actFact),
          ['Ended', finishedTime !== undefined && formatTime(finishedTime)],
          ['Members', members !== undefined && formatMembers(members)],
          ['Uses', formatResources(application.used)],
          ['Placeholders', ifAny(application.placeholders)],
          ['Held', ifAny(application.held)],
          ['Pending', ifAny(application.pending)],
          ['Peak', ifAny(application.peak)],
        ]}
      />
    </Panel>
  );
}
