import type { ApplicationDetail } from '../../api/types';
import { Panel } from '../../components/panel';
import { toneOf } from '../../components/status';
import { formatDuration, formatTime, now } from '../../format';

/** The shim may be told Running of an application that holds no real allocation; the page adds what is so. */
export function Timeline({ application }: { application: ApplicationDetail }) {
  const { stateLog, status, finishedTime } = application;
  return (
    <Panel title="Timeline">
      <ol class="timeline">
        {stateLog.map(({ time, state }, index) => {
          const next = stateLog[index + 1];
          const end = next?.time ?? (finishedTime === undefined ? now() : undefined);
          const hollow = !next && state === 'Running' && status !== 'running';
          return (
            <li key={index}>
              <i class={`dot ${toneOf(hollow ? status : state.toLowerCase())}`} />
              <b>{hollow ? `Started, now ${status}` : state}</b>
              <span class="muted">{formatTime(time)}</span>
              <span class="number">{end !== undefined && formatDuration(end - time)}</span>
            </li>
          );
        })}
      </ol>
    </Panel>
  );
}
