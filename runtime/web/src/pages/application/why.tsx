import { useJson } from '../../api/poll';
import type { Explanation } from '../../api/types';
import { urls } from '../../api/urls';
import { ApplicationLink, QueueLink } from '../../components/links';
import { Loaded } from '../../components/loaded';
import { Panel } from '../../components/panel';
import { formatNumber } from '../../format';
import { ReasonCard } from './reason_card';

function PlaceInQueue({ position, waitingInQueue = 0, queueName }: Explanation) {
  if (position === undefined) return null;
  return (
    <span>
      Number {formatNumber(position)} of {formatNumber(waitingInQueue)} waiting in <QueueLink path={queueName} />
    </span>
  );
}

function Start({ start, own }: { start: Explanation['start']; own: string }) {
  if (start === undefined) return null;
  const { message, applicationID = own } = start;
  return (
    <article class="reason">
      <p class="message">{message}</p>
      {applicationID !== own && (
        <p>
          See <ApplicationLink id={applicationID} />
        </p>
      )}
    </article>
  );
}

function FairShare({ standings = [] }: { standings: Explanation['fairShare'] }) {
  if (standings.length === 0) return null;
  return (
    <article class="reason" aria-label="Fair share">
      <h3>
        <span class="pill info">Fair share</span>
      </h3>
      {standings.map(({ message }) => (
        <p key={message}>{message}</p>
      ))}
    </article>
  );
}

export function Why({ partition, id }: { partition: string; id: string }) {
  const answer = useJson<Explanation>(urls.why(partition, id));
  return (
    <Panel title="Why it waits" aside={answer.data && <PlaceInQueue {...answer.data} />}>
      <Loaded from={answer}>
        {({ reasons, start, fairShare }) =>
          reasons.length === 0 ? (
            <p class="empty">Nothing waits any more.</p>
          ) : (
            <>
              <Start start={start} own={id} />
              {reasons.map((reason, index) => (
                <ReasonCard key={index} reason={reason} />
              ))}
              <FairShare standings={fairShare} />
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
