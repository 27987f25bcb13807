export type Option = [value: string, label: string];

export interface ChoiceProps {
  label: string;
  value: string;
  options: Option[];
  onChange: (value: string) => void;
}

export function Select({ label, value, options, onChange }: ChoiceProps) {
  // A link may name something that is gone; the control must still show what is in force.
  const shown: Option[] = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return (
    <select
      class={value && 'chosen'}
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {shown.map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}
