import type { ApplicationDetail } from '../../api/types';
import { Panel } from '../../components/panel';
import { toneOf } from '../../components/status';
import { formatTime } from '../../format';

/** Stands in while the history cannot be read. The state Running lasts through waits, so it is only a start. */
export function StateLog({ application: { stateLog } }: { application: ApplicationDetail }) {
  return (
    <Panel title="States" aside="The timeline is not available">
      <ol class="timeline">
        {stateLog.map(({ time, state }, index) => (
          <li key={index}>
            <i class={`dot ${toneOf(state.toLowerCase())}`} />
            <b>{state === 'Running' ? 'Started' : state}</b>
            <span class="muted">{formatTime(time)}</span>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
