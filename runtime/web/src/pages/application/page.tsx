import { isMissing, useJson } from '../../api/poll';
import type { ApplicationDetail, Partition } from '../../api/types';
import { urls } from '../../api/urls';
import { Events } from '../../components/events';
import { Heading } from '../../components/heading';
import { Loaded } from '../../components/loaded';
import { Notice } from '../../components/notice';
import { Panel } from '../../components/panel';
import { ApplicationStatus } from '../../components/status';
import { usePlace } from '../../state/place';
import { Gang } from './gang';
import { Summary } from './summary';
import { Allocations, Asks, podsPerPage } from './pods';
import { Timeline } from './timeline';
import { Vacancies } from './vacancies';
import { Why } from './why';

function Detail({ partition, application }: { partition: string; application: ApplicationDetail }) {
  const { applicationID, rejectedMessage, askList, vacancyList } = application;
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
          {application.taskGroups.length > 0 && <Gang application={application} />}
          {vacancyList.total > 0 && <Vacancies list={vacancyList} />}
          {askList.total > 0 && <Asks list={askList} />}
          <Allocations list={application.allocationList} />
          <Events query={{ partition, objectID: applicationID, type: 'app,request' }} count={50} />
        </div>
        <div class="stack">
          <Summary application={application} />
          <Timeline application={application} />
        </div>
      </div>
    </>
  );
}

export function ApplicationPage({ partition }: { partition: Partition }) {
  const place = usePlace();
  const id = place.get('id');
  const answer = useJson<ApplicationDetail>(
    urls.application(partition.name, id, {
      limit: podsPerPage,
      allocationOffset: place.offset('allocationOffset'),
      askOffset: place.offset('askOffset'),
      vacancyOffset: place.offset('vacancyOffset'),
    }),
  );
  if (isMissing(answer)) {
    return (
      <Notice title="No such application">
        Partition {partition.name} has no application <b>{id}</b>. One that the shim has removed leaves no record.{' '}
        <a href={place.link('applications')}>See all applications</a>.
      </Notice>
    );
  }
  return <Loaded from={answer}>{(data) => <Detail partition={partition.name} application={data} />}</Loaded>;
}
