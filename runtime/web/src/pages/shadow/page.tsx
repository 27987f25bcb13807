import { isMissing, useJson } from '../../api/poll';
import type { ShadowReport } from '../../api/shadow';
import { urls } from '../../api/urls';
import { Heading } from '../../components/heading';
import { Loaded } from '../../components/loaded';
import { Notice } from '../../components/notice';
import { formatCount, formatTime } from '../../format';
import { Differences } from './differences';

/** Says what the comparison covers, so that a short list is not taken for agreement. */
function Coverage({ report: { since, looked, pods, scheduler, schedulerProblem } }: { report: ShadowReport }) {
  return (
    <div class="coverage" role="note" aria-label="Comparison">
      {scheduler === '' && (
        <p class="warning">
          Queues and usage are not compared with the scheduler in charge. To compare them, give its REST address to{' '}
          <code>troupe kube</code> with <code>--shadow-of URL</code>.
        </p>
      )}
      {schedulerProblem !== '' && (
        <p class="warning">
          Queues and usage are not compared while {scheduler} cannot be read: {schedulerProblem}
        </p>
      )}
      <p class="muted">
        Troupe has shadowed {scheduler || 'the scheduler in charge'} since {formatTime(since)}.{' '}
        {looked > 0 && `Its latest look, at ${formatTime(looked)}, covered ${formatCount(pods, 'pod')}.`}
      </p>
    </div>
  );
}

export function ShadowPage() {
  const answer = useJson<ShadowReport>(urls.shadow);
  if (isMissing(answer)) {
    return (
      <Notice title="Not a shadow">
        This page compares Troupe with another scheduler, when it runs as <code>troupe kube --shadow</code>.
      </Notice>
    );
  }
  return (
    <>
      <Heading title="Shadow">
        <span class="muted">Where Troupe differs from the scheduler in charge</span>
      </Heading>
      <Loaded from={answer}>
        {(report) => (
          <>
            <Coverage report={report} />
            <Differences report={report} />
          </>
        )}
      </Loaded>
    </>
  );
}
