export type Fill = 'used' | 'borrowed' | 'pending' | 'placeholder' | 'foreign' | 'closed' | 'warn' | 'bad';

interface Props {
  /** The amount of a full bar. Parts past it are cut off. */
  whole: number;
  parts: [fill: Fill, amount: number][];
  mark?: number;
  label?: string;
}

export function Bar({ whole, parts, mark, label }: Props) {
  const length = (amount: number) => `${whole > 0 ? Math.min(100, (100 * amount) / whole) : 0}%`;
  return (
    <span class="bar" role="img" aria-label={label} aria-hidden={!label} title={label}>
      <span class="track">
        {parts.map(([fill, amount]) => (
          <span key={fill} class={`fill ${fill}`} style={{ width: length(amount) }} />
        ))}
      </span>
      {mark !== undefined && <span class="mark" style={{ left: length(mark) }} />}
    </span>
  );
}

export function Legend({ items }: { items: [swatch: string, label: string][] }) {
  return (
    <ul class="legend">
      {items.map(([swatch, label]) => (
        <li key={swatch}>
          <i class={`swatch ${swatch}`} />
          {label}
        </li>
      ))}
    </ul>
  );
}
