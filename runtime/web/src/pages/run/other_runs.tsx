import type { RunDetail } from '../../api/history_types';
import { UserLink } from '../../components/links';
import { Panel } from '../../components/panel';
import { Status } from '../../components/status';
import { formatTime } from '../../format';
import { usePlace } from '../../state/place';

export function OtherRuns({ run: { applicationID, otherRuns } }: { run: RunDetail }) {
  const place = usePlace();
  if (otherRuns.length === 0) return null;
  const all = <a href={place.link('history', { application: applicationID })}>All</a>;
  return (
    <Panel title="Other runs of this ID" aside={all}>
      <ul class="other-runs">
        {otherRuns.map(({ id, submissionTime, user, outcome }) => (
          <li key={id}>
            <a href={place.link('application', { id: applicationID, run: id })}>{formatTime(submissionTime)}</a>
            <Status status={outcome} />
            <p class="muted">
              by <UserLink page="history" name={user} />
            </p>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
