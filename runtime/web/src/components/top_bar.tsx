import { useContext } from 'preact/hooks';
import { currentToken } from '../api/token';
import { PausedAt } from '../state/moment';
import { usePlace } from '../state/place';
import { CurrentTheme, type Theme } from '../state/theme';
import { Select } from './select';

const sections = [
  { label: 'Overview', page: '' },
  { label: 'Queues', page: 'queues' },
  { label: 'Applications', page: 'applications', detail: 'application' },
  { label: 'Nodes', page: 'nodes', detail: 'node' },
  { label: 'History', page: 'history' },
  { label: 'Usage', page: 'usage' },
  { label: 'What-if', page: 'what-if' },
  { label: 'Shadow', page: 'shadow' },
];

interface Props {
  partitions: string[];
  chosen: string;
  lost: boolean;
  isShadow: boolean;
  onPause: (paused: boolean) => void;
  onTheme: (theme: Theme) => void;
  onToken: (token?: string) => void;
}

export function TopBar({ partitions, chosen, lost, isShadow, onPause, onTheme, onToken }: Props) {
  const place = usePlace();
  const paused = useContext(PausedAt) !== undefined;
  const otherTheme = useContext(CurrentTheme) === 'dark' ? 'light' : 'dark';
  const shown = sections.filter(({ page }) => isShadow || page !== 'shadow');
  const current = sections.find(({ page, detail }) => place.page === page || place.page === detail);
  const [tone, liveness] = paused ? ['', 'Paused'] : lost ? ['bad', 'Offline'] : ['good', 'Live'];
  return (
    <header class="top-bar">
      <a class="brand" href={place.link('')}>
        <img src="icon.svg" alt="" width={22} height={22} />
        Troupe
      </a>
      <nav aria-label="Sections">
        {shown.map((section) => (
          <a key={section.page} href={place.link(section.page)} aria-current={section === current ? 'page' : undefined}>
            {section.label}
          </a>
        ))}
      </nav>
      <div class="tools">
        {partitions.length > 1 && (
          <Select
            label="Partition"
            value={chosen}
            options={partitions.map((name) => [name, name])}
            onChange={(partition) => location.assign(place.link(current?.page ?? '', { partition }))}
          />
        )}
        {currentToken() && <button onClick={() => onToken(undefined)}>Forget the token</button>}
        <button title={paused ? 'Resume the updates' : 'Pause the updates'} onClick={() => onPause(!paused)}>
          <i class={`dot ${tone}`} />
          {liveness}
        </button>
        <button title={`Use the ${otherTheme} theme`} onClick={() => onTheme(otherTheme)}>
          <svg width="14" height="14" viewBox="0 0 14 14" aria-hidden="true">
            <circle cx="7" cy="7" r="6" fill="none" stroke="currentColor" stroke-width="1.5" />
            <path d="M7 1a6 6 0 0 1 0 12z" fill="currentColor" />
          </svg>
        </button>
      </div>
    </header>
  );
}
