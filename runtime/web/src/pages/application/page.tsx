import type { RunDetail } from '../../api/history_types';
import { isMissing, type Polled, useJson, useStored } from '../../api/poll';
import type { ApplicationDetail, Partition } from '../../api/types';
import { urls } from '../../api/urls';
import { CoverageNote } from '../../components/coverage';
import { Loaded } from '../../components/loaded';
import { Notice } from '../../components/notice';
import { type Place, usePlace } from '../../state/place';
import { RunRecord } from '../run/record';
import { isSameRun } from '../run/same_run';
import { Detail } from './detail';
import { podsPerPage } from './pods';

function useApplication(partition: string, place: Place): Polled<ApplicationDetail> {
  return useJson(
    urls.application(partition, place.get('id'), {
      limit: podsPerPage,
      allocationOffset: place.offset('allocationOffset'),
      askOffset: place.offset('askOffset'),
      vacancyOffset: place.offset('vacancyOffset'),
    }),
  );
}

/** The run that the URL picks. It is read again at once when the application's status changes. */
function useRun(partition: string, place: Place, application?: ApplicationDetail): Polled<RunDetail> {
  const query = { limit: podsPerPage, podOffset: place.offset('podOffset'), evicted: place.get('evicted') };
  const url = place.get('run')
    ? urls.run(partition, place.get('run'), query)
    : urls.runOf(partition, place.get('id'), { ...query, at: place.get('at') });
  return useStored(url, application && `${application.submissionTime} ${application.status}`);
}

/** Whether the URL means the scheduler's application, as far as that can be told without the history. */
function isMeant({ submissionTime, finishedTime = Infinity }: ApplicationDetail, place: Place): boolean {
  const at = Number(place.get('at'));
  return place.get('run') === '' && (at === 0 || (at >= submissionTime && at <= finishedTime));
}

export function ApplicationPage({ partition: { name: partition } }: { partition: Partition }) {
  const place = usePlace();
  const known = useApplication(partition, place);
  const stored = useRun(partition, place, known.data);
  const [application, run] = [known.data, stored.data];
  const same = application && run && isSameRun(application, run) ? application : undefined;
  const meant = application && isMeant(application, place) ? application : same;
  if (!application && !known.error) return <Loaded from={known}>{() => null}</Loaded>;
  if (meant && (meant.finishedTime === undefined || (stored.error && !same))) {
    return (
      <>
        <Detail partition={partition} application={meant} stored={stored} />
        <CoverageNote of={stored} />
      </>
    );
  }
  if (isMissing(stored)) {
    return (
      <Notice title="No such application">
        Partition {partition} has no such run of <b>{place.get('id')}</b>, live or in its history.{' '}
        <a href={place.link('history')}>See all runs</a>.
      </Notice>
    );
  }
  return (
    <>
      <Loaded from={stored}>{(data) => <RunRecord partition={partition} run={data} remembered={same} />}</Loaded>
      <CoverageNote of={stored} />
    </>
  );
}
