import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { describeFailure, fetchJson } from '../../api/fetch';
import type { Partition } from '../../api/types';
import { urls } from '../../api/urls';
import type { Forecast } from '../../api/what_if_types';
import { Heading } from '../../components/heading';
import { useKept } from '../../state/kept';
import { usePlace } from '../../state/place';
import { Answer, outcomes } from './answer';
import { emptyDraft, maxQuestionMiB, questionOf } from './draft';
import { Form } from './form';

interface Result {
  question: string;
  forecast?: Forecast;
  failure?: string;
}

async function resultOf(question: string, signal: AbortSignal): Promise<Result> {
  if (new Blob([question]).size > maxQuestionMiB * 2 ** 20) {
    return { question, failure: `The configuration and the manifest are over the limit of ${maxQuestionMiB} MiB.` };
  }
  try {
    return { question, forecast: await fetchJson<Forecast>(urls.whatIf, signal, question) };
  } catch (error) {
    return { question, failure: describeFailure(error) };
  }
}

export function WhatIfPage({ partition: { name: partition } }: { partition: Partition }) {
  const place = usePlace();
  const [draft, setDraft] = useKept(`what-if draft of ${partition}`, emptyDraft);
  const [result, setResult] = useKept<Result | undefined>(`what-if result of ${partition}`, undefined);
  const [isAsking, setAsking] = useState(false);
  const question = useMemo(() => JSON.stringify(questionOf(draft, partition)), [draft, partition]);
  const section = useRef<HTMLElement>(null);
  const [leaving] = useState(() => new AbortController());
  useEffect(() => () => leaving.abort(), [leaving]);

  const ask = async () => {
    setAsking(true);
    const next = await resultOf(question, leaving.signal);
    if (leaving.signal.aborted) return;
    setAsking(false);
    setResult(next);
    place.update(Object.fromEntries(outcomes.map((outcome) => [outcome, undefined])));
    // The answer lies below the form, which may fill the window.
    requestAnimationFrame(() => section.current?.scrollIntoView({ block: next.forecast ? 'start' : 'nearest' }));
  };
  return (
    <>
      <Heading title="What-if">
        <span class="muted">Try changes on a copy of the live state. With none, see what will happen anyway.</span>
      </Heading>
      <Form
        partition={partition}
        draft={draft}
        isAsking={isAsking}
        onEdit={(changes) => setDraft((latest) => ({ ...latest, ...changes }))}
        onAsk={() => void ask()}
      />
      <section ref={section} class="stack answer" aria-label="Answer" aria-busy={isAsking}>
        {result?.failure !== undefined && (
          <p class="failure" role="alert">
            {result.failure}
          </p>
        )}
        {result?.forecast && <Answer forecast={result.forecast} isOutdated={result.question !== question} />}
      </section>
    </>
  );
}
