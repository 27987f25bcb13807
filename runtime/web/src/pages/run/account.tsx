import type { RunDetail } from '../../api/history_types';
import { ApplicationLink } from '../../components/links';
import { Panel } from '../../components/panel';
import { formatCount } from '../../format';

export function Account({ run: { account, evictions } }: { run: RunDetail }) {
  // The evictions have a panel of their own, with links.
  const [first, ...rest] = account.filter((sentence) => !evictions.some(({ message }) => message === sentence));
  if (first === undefined) return null;
  return (
    <Panel title="What happened">
      <article class="reason">
        <p class="message">{first}</p>
        {rest.map((sentence, index) => (
          <p key={index}>{sentence}</p>
        ))}
      </article>
    </Panel>
  );
}

export function Evictions({ run: { evictions, evicted } }: { run: RunDetail }) {
  if (evictions.length === 0) return null;
  return (
    <Panel title="Preemptions" aside={formatCount(evicted, 'pod')}>
      <ul class="reason">
        {evictions.map(({ message, time, for: preemptor }, index) => (
          <li key={index}>
            {message}
            {preemptor && (
              <p>
                See <ApplicationLink id={preemptor.applicationID} at={time} />
              </p>
            )}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
