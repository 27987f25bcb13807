import type { RunDetail } from '../../api/history_types';
import type { Polled } from '../../api/poll';
import type { ApplicationDetail } from '../../api/types';
import { Events } from '../../components/events';
import { Heading } from '../../components/heading';
import { Panel } from '../../components/panel';
import { ApplicationStatus } from '../../components/status';
import { Evictions } from '../run/account';
import { OtherRuns } from '../run/other_runs';
import { isSameRun } from '../run/same_run';
import { Timeline } from '../run/timeline';
import { Gang } from './gang';
import { Allocations, Asks } from './pods';
import { StateLog } from './state_log';
import { Summary } from './summary';
import { Vacancies } from './vacancies';
import { Why } from './why';

interface Props {
  partition: string;
  application: ApplicationDetail;
  stored: Polled<RunDetail>;
}

/** An application as the scheduler has it. The history adds to that, but is not needed. */
export function Detail({ partition, application, stored }: Props) {
  const { applicationID, rejectedMessage, askList, vacancyList } = application;
  const run = stored.data && isSameRun(application, stored.data) ? stored.data : undefined;
  const span = { since: application.submissionTime, until: application.finishedTime };
  return (
    <>
      <Heading kind="Application" title={applicationID}>
        <ApplicationStatus application={application} />
      </Heading>
      <div class="columns wide-narrow">
        <div class="stack">
          {rejectedMessage && (
            <Panel title="Why it was rejected">
              <p class="reason">{rejectedMessage}</p>
            </Panel>
          )}
          {application.waitingAsks > 0 && <Why partition={partition} id={applicationID} />}
          {run && <Evictions run={run} />}
          {application.taskGroups.length > 0 && <Gang application={application} />}
          {vacancyList.total > 0 && <Vacancies list={vacancyList} />}
          {askList.total > 0 && <Asks list={askList} />}
          <Allocations list={application.allocationList} />
          <Events query={{ partition, application: applicationID, type: 'app,request' }} count={50} span={span} />
        </div>
        <div class="stack">
          <Summary application={application} />
          {stored.error ? <StateLog application={application} /> : run && <Timeline run={run} />}
          {run && <OtherRuns run={run} />}
        </div>
      </div>
    </>
  );
}
