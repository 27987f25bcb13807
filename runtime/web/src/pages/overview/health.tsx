import { isMissing, useJson } from '../../api/poll';
import type { Health } from '../../api/types';
import { urls } from '../../api/urls';
import { Loaded } from '../../components/loaded';
import { Panel } from '../../components/panel';
import { Status } from '../../components/status';

// Some names have two checks; they are shown as one.
function Checks({ checks }: { checks: Health['HealthChecks'] }) {
  return (
    <ul class="checks">
      {[...new Set(checks.map(({ Name }) => Name))].map((name) => {
        const named = checks.filter(({ Name }) => Name === name);
        const failures = named.filter(({ Succeeded }) => !Succeeded);
        return (
          <li key={name} title={named.map(({ Description }) => Description).join('\n')}>
            <i class={`dot ${failures.length > 0 ? 'bad' : 'good'}`} />
            {name}
            {failures.map(({ DiagnosisMessage }, index) => (
              <p key={index}>{DiagnosisMessage}</p>
            ))}
          </li>
        );
      })}
    </ul>
  );
}

export function HealthPanel() {
  const health = useJson<Health>(urls.health);
  return (
    <Panel title="Health" aside={health.data && <Status status={health.data.Healthy ? 'healthy' : 'unhealthy'} />}>
      {isMissing(health) ? (
        <p class="empty">No check has run yet.</p>
      ) : (
        <Loaded from={health}>{({ HealthChecks }) => <Checks checks={HealthChecks} />}</Loaded>
      )}
    </Panel>
  );
}
