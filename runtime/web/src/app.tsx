import { useRef, useState } from 'preact/hooks';
import { Refusal } from './api/fetch';
import { Paused, useJson } from './api/poll';
import type { Partition } from './api/types';
import { urls } from './api/urls';
import { Loaded } from './components/loaded';
import { TopBar } from './components/top_bar';
import { Router } from './router';
import { CurrentPlace, useAddressBar, usePlace } from './state/place';
import { CurrentTheme, type Theme, useThemeChoice } from './state/theme';

function Shell(props: { onPause: (paused: boolean) => void; onTheme: (theme: Theme) => void }) {
  const place = usePlace();
  const main = useRef<HTMLElement>(null);
  const partitions = useJson<Partition[]>(urls.partitions);
  const names = partitions.data?.map(({ name }) => name).sort() ?? [];
  const chosen = place.get('partition') || (names.includes('default') ? 'default' : (names[0] ?? ''));
  const lost = partitions.error !== undefined;
  return (
    <>
      <button class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <TopBar partitions={names} chosen={chosen} lost={lost} {...props} />
      {lost && !(partitions.error instanceof Refusal) && (
        <p class="banner" role="alert">
          Troupe does not answer, so what you see may be out of date. The page carries on when it is back.
        </p>
      )}
      <main ref={main} tabIndex={-1}>
        <Loaded from={partitions}>{(all) => <Router partitions={all} chosen={chosen} />}</Loaded>
      </main>
    </>
  );
}

export function App() {
  const place = useAddressBar();
  const [theme, setTheme] = useThemeChoice();
  const [paused, setPaused] = useState(false);
  return (
    <CurrentPlace.Provider value={place}>
      <CurrentTheme.Provider value={theme}>
        <Paused.Provider value={paused}>
          <Shell onPause={setPaused} onTheme={setTheme} />
        </Paused.Provider>
      </CurrentTheme.Provider>
    </CurrentPlace.Provider>
  );
}
