import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { maxQuestionMiB } from './draft';

/** Windows tools often save UTF-16, with a byte order mark. A stray byte in UTF-8 is replaced, as by the command. */
async function textOf(file: File): Promise<string> {
  if (file.size > maxQuestionMiB * 2 ** 20) throw new Error(`it is over the limit of ${maxQuestionMiB} MiB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const mark = bytes.subarray(0, 2).join();
  const encoding = mark === '255,254' ? 'utf-16le' : mark === '254,255' ? 'utf-16be' : 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes('\0')) throw new Error('it is not text. Save it as UTF-8.');
  if (text.trim() === '') throw new Error('it is empty.');
  return text;
}

interface Props {
  label: string;
  placeholder: string;
  text: string;
  onText: (text: string) => void;
  /** Further buttons that fill the field. */
  children?: ComponentChildren;
}

/** The text of a file, which may be typed, pasted or chosen. */
export function TextField({ label, placeholder, text, onText, children }: Props) {
  const chooser = useRef<HTMLInputElement>(null);
  const [failure, setFailure] = useState<string>();
  const change = (next: string) => {
    setFailure(undefined);
    onText(next);
  };
  const take = (input: HTMLInputElement) => {
    const file = input.files?.[0];
    // Without this, choosing the same file after editing it would be no change.
    input.value = '';
    if (!file) return;
    textOf(file).then(change, (error: unknown) => setFailure(`Cannot use ${file.name}: ${(error as Error).message}`));
  };
  return (
    <>
      <textarea
        aria-label={label}
        placeholder={placeholder}
        spellcheck={false}
        autocapitalize="off"
        value={text}
        onInput={(event) => change(event.currentTarget.value)}
      />
      <div class="fields">
        {children}
        <button type="button" onClick={() => chooser.current?.click()}>
          Choose a file
        </button>
        <input ref={chooser} type="file" hidden onChange={(event) => take(event.currentTarget)} />
      </div>
      {failure && (
        <p class="failure" role="alert">
          {failure}
        </p>
      )}
    </>
  );
}
