import { type ReactNode, useEffect, useState } from 'react';
import type { FileValue } from '../../lib/files.ts';
import { isRecord, printJson, tryParseJson } from '../../lib/json.ts';
import { TextField } from '../field.tsx';
import { FileChips } from '../file-chips.tsx';
import { UploadButton } from '../upload-button.tsx';

/** Puts a file into a JSON object under any name, for a value whose schema has no field for one. */
export function Attach({ text, onChange }: { text: string; onChange(text: string): void }): ReactNode {
  const [name, setName] = useState('');
  const { value } = tryParseJson(text.trim() || '{}');
  // An upload may end while the JSON is half typed. It is put in once that is an object again.
  const [uploaded, setUploaded] = useState<FileValue>();
  useEffect(() => {
    if (!uploaded || !isRecord(value)) return;
    setUploaded(undefined);
    onChange(printJson({ ...value, [name.trim() || 'file']: uploaded }));
  });
  return (
    <fieldset disabled={!isRecord(value)} className="flex min-w-0 flex-col gap-2 disabled:opacity-50">
      <div className="flex flex-wrap items-end gap-2">
        <TextField
          label="A file's key"
          placeholder="file"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <UploadButton onUploaded={setUploaded}>Attach a file</UploadButton>
      </div>
      <FileChips value={value} />
    </fieldset>
  );
}
