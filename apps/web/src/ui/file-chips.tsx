import { Download, File } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { type FileValue, fileHref, filesIn, formatBytes, hasPreview } from '../lib/files.ts';
import { formatNumber } from '../lib/format.ts';
import { Button } from './button.tsx';

/** Each preview is a request, and counts against the token's rate. */
const AT_A_TIME = 12;

export function FileChip({ file }: { file: FileValue }): ReactNode {
  const [isBroken, setBroken] = useState(false);
  const name = file.name || 'File';
  const facts = [file.type, file.bytes !== undefined && formatBytes(file.bytes)].filter(Boolean).join(' · ');
  return (
    <a
      href={fileHref(file)}
      download
      aria-label={`Download ${name} (${facts})`}
      title={name}
      className="flex w-fit min-w-0 max-w-full flex-col overflow-hidden rounded-md border bg-surface font-sans hover:bg-hover"
    >
      {hasPreview(file) && !isBroken && (
        // biome-ignore lint/performance/noImgElement: a static export has no server that resizes images
        <img
          src={fileHref(file)}
          alt={`Preview of ${name}`}
          loading="lazy"
          onError={() => setBroken(true)}
          className="max-h-48 max-w-full border-b bg-sunken object-scale-down"
        />
      )}
      <span className="flex items-center gap-2 px-2.5 py-1.5">
        <File className="shrink-0 text-muted" />
        <span className="min-w-0 grow">
          <span className="block truncate font-medium text-sm">{name}</span>
          <span className="block truncate text-muted text-xs">{facts}</span>
        </span>
        <Download className="shrink-0 text-muted" />
      </span>
    </a>
  );
}

/** The files in a value. Nothing if it has none. */
export function FileChips({ value }: { value: unknown }): ReactNode {
  const files = useMemo(() => filesIn(value), [value]);
  const [most, setMost] = useState(AT_A_TIME);
  if (files.length === 0) return null;
  return (
    <div className="flex min-w-0 flex-wrap items-end gap-1.5">
      {files.slice(0, most).map((file) => (
        <FileChip key={fileHref(file)} file={file} />
      ))}
      {files.length > most && (
        <Button variant="quiet" onClick={() => setMost(most + AT_A_TIME)}>
          {formatNumber(files.length - most)} more
        </Button>
      )}
    </div>
  );
}
