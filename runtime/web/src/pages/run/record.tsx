import type { RunDetail } from '../../api/history_types';
import type { ApplicationDetail } from '../../api/types';
import { Events } from '../../components/events';
import { Facts } from '../../components/facts';
import { Heading } from '../../components/heading';
import { NameLink, QueueLink, UserLink } from '../../components/links';
import { Panel } from '../../components/panel';
import { RunOutcome } from '../../components/status';
import { formatNumber, formatTime } from '../../format';
import { formatResources } from '../../resources';
import { Gang } from '../application/gang';
import { Account, Evictions } from './account';
import { OtherRuns } from './other_runs';
import { RunPods } from './pods';
import { Timeline } from './timeline';

interface Props {
  partition: string;
  run: RunDetail;
  /** What the scheduler still knows of the same run. */
  remembered?: ApplicationDetail;
}

function Details({ run, remembered }: Omit<Props, 'partition'>) {
  const { namespace, startTime, finishedTime } = run;
  return (
    <Panel title="Details">
      <Facts
        facts={[
          ['Queue', <QueueLink page="history" path={run.queueName} />],
          ['User', <UserLink page="history" name={run.user} />],
          ['Namespace', namespace !== '' && <NameLink page="history" query={{ namespace }} name={namespace} />],
          ['Submitted', formatTime(run.submissionTime)],
          ['Started', startTime === undefined ? 'Never' : formatTime(startTime)],
          ['Ended', finishedTime !== undefined && formatTime(finishedTime)],
          ['Real pods', formatNumber(run.pods)],
          ['Peak', remembered && formatResources(remembered.peak)],
        ]}
      />
    </Panel>
  );
}

/** One run, as the history has it. */
export function RunRecord({ partition, run, remembered }: Props) {
  const span = { since: run.submissionTime, until: run.finishedTime };
  return (
    <>
      <Heading kind="Run of" title={run.applicationID}>
        <RunOutcome run={run} />
      </Heading>
      <div class="columns wide-narrow">
        <div class="stack">
          <Account run={run} />
          <Evictions run={run} />
          {remembered && remembered.taskGroups.length > 0 && <Gang application={remembered} />}
          <RunPods run={run} />
          <Events query={{ partition, application: run.applicationID, type: 'app,request' }} count={50} span={span} />
        </div>
        <div class="stack">
          <Details run={run} remembered={remembered} />
          <Timeline run={run} />
          <OtherRuns run={run} />
        </div>
      </div>
    </>
  );
}
