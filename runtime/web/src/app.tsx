import { useContext, useMemo, useRef, useState } from 'preact/hooks';
import { Refusal } from './api/fetch';
import { useJson } from './api/poll';
import { useIsShadow } from './api/shadow';
import type { Partition } from './api/types';
import { urls } from './api/urls';
import { currentToken, keepToken } from './api/token';
import { ConfigNotice } from './components/config_notice';
import { Loaded } from './components/loaded';
import { TokenPrompt } from './components/token_prompt';
import { TopBar } from './components/top_bar';
import { formatTime, now } from './format';
import { Router } from './router';
import { KeptValues } from './state/kept';
import { PausedAt } from './state/moment';
import { CurrentPlace, useAddressBar, usePlace } from './state/place';
import { CurrentTheme, type Theme, useThemeChoice } from './state/theme';

interface Props {
  onPause: (paused: boolean) => void;
  onTheme: (theme: Theme) => void;
  onToken: (token?: string) => void;
}

function Shell(props: Props) {
  const place = usePlace();
  const pausedAt = useContext(PausedAt);
  const main = useRef<HTMLElement>(null);
  const partitions = useJson<Partition[]>(urls.partitions);
  const isShadow = useIsShadow(partitions.data);
  const [kept] = useState(() => new Map<string, unknown>());
  const names = partitions.data?.map(({ name }) => name).sort() ?? [];
  const chosen = place.get('partition') || (names.includes('default') ? 'default' : (names[0] ?? ''));
  const lost = partitions.error !== undefined;
  const refusal = partitions.error instanceof Refusal ? partitions.error : undefined;
  // A 403 without a token comes from an address that takes none.
  const needsToken = refusal?.status === 401 || (refusal?.status === 403 && currentToken() !== undefined);
  return (
    <>
      <button class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <TopBar partitions={names} chosen={chosen} lost={lost} isShadow={isShadow} {...props} />
      {isShadow && (
        <p class="banner shadow" role="note" aria-label="Shadow mode">
          This Troupe is a shadow: it schedules nothing, and another scheduler is in charge.{' '}
          {place.page !== 'shadow' && <a href={place.link('shadow')}>See where they differ</a>}
        </p>
      )}
      {lost && (!refusal || (refusal.status >= 500 && partitions.data)) && (
        <p class="banner" role="alert">
          Troupe does not answer{refusal && ` (${refusal.message})`}, so what you see may be out of date. The page
          carries on when it is back.
        </p>
      )}
      {pausedAt !== undefined && !lost && <p class="banner paused">Paused. This view is of {formatTime(pausedAt)}.</p>}
      <ConfigNotice />
      <main ref={main} tabIndex={-1}>
        {needsToken ? (
          <TokenPrompt refusal={currentToken() && refusal.message} onToken={props.onToken} />
        ) : (
          <KeptValues.Provider value={kept}>
            <Loaded from={partitions}>{(all) => <Router partitions={all} chosen={chosen} />}</Loaded>
          </KeptValues.Provider>
        )}
      </main>
    </>
  );
}

export function App() {
  const place = useAddressBar();
  const [theme, setTheme] = useThemeChoice();
  const [paused, setPaused] = useState(false);
  // Another view needs new data, so all that is on the screen moves on with it.
  const pause = useMemo(() => (paused ? { place, time: now() } : undefined), [paused, place]);
  // Changing the shell's `key` remounts it, which drops all that was read with the last token.
  const [tokenChanges, setTokenChanges] = useState(0);
  const changeToken = (token?: string) => {
    keepToken(token);
    setTokenChanges(tokenChanges + 1);
  };
  return (
    <CurrentPlace.Provider value={place}>
      <CurrentTheme.Provider value={theme}>
        <PausedAt.Provider value={pause?.time}>
          <Shell key={tokenChanges} onPause={setPaused} onTheme={setTheme} onToken={changeToken} />
        </PausedAt.Provider>
      </CurrentTheme.Provider>
    </CurrentPlace.Provider>
  );
}
