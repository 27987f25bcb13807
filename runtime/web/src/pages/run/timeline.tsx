import type { RunDetail } from '../../api/history_types';
import { Panel } from '../../components/panel';
import { statusLabel, toneOf } from '../../components/status';
import { formatClock, formatDuration, formatTime, isSameDay } from '../../format';
import { reasonLabel } from '../../reasons';
import { useNow } from '../../state/moment';

/** Shorter stretches are steps of the protocol, such as the moment between a submission and its first pod. */
const briefest = 1e9;

export function Timeline({ run: { timeline, finishedTime } }: { run: RunDetail }) {
  const now = useNow();
  const stretches = timeline
    .map((stretch, index) => {
      const end = timeline[index + 1]?.time ?? (finishedTime === undefined ? now : undefined);
      return { ...stretch, length: end === undefined ? undefined : end - stretch.time };
    })
    .filter(({ status, reason, length = briefest }, index) => {
      const isStep = reason === undefined && (status === 'idle' || status === 'waiting');
      return !isStep || length >= briefest || index === timeline.length - 1;
    });
  return (
    <Panel title="Timeline">
      <ol class="timeline">
        {stretches.map(({ time, status, reason, length }, index) => {
          const notes = [
            !isSameDay(time, stretches[index - 1]?.time ?? now) && formatTime(time),
            reason && `${status === 'running' ? 'Some pods wait: ' : ''}${reasonLabel(reason.code)}`,
          ].filter(Boolean);
          return (
            <li key={index} title={reason?.message}>
              <i class={`dot ${toneOf(status)}`} />
              <b>{statusLabel(status)}</b>
              <span class="muted">{formatClock(time)}</span>
              <span class="number">{length !== undefined && formatDuration(length)}</span>
              {notes.length > 0 && <p class="muted">{notes.join(' · ')}</p>}
            </li>
          );
        })}
      </ol>
    </Panel>
  );
}
