import { type ChoiceProps, Select } from './select';

const mostSegments = 6;

/** A choice with its options in view, as long as they are few. */
export function Segments(props: ChoiceProps) {
  if (props.options.length === 0) return null;
  if (props.options.length > mostSegments) return <Select {...props} />;
  return (
    <div class="segments" role="group" aria-label={props.label}>
      {props.options.map(([value, label]) => (
        <button key={value} aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {label}
        </button>
      ))}
    </div>
  );
}
