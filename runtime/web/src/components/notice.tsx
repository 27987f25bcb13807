import type { ComponentChildren } from 'preact';
import { Heading } from './heading';

/** Stands in for a whole page. */
export function Notice({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="notice">
      <Heading title={title} />
      <p>{children}</p>
    </div>
  );
}
