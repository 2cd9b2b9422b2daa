import { isRecord } from './json.ts';

export interface FileValue {
  $file: string;
  type?: string;
  bytes?: number;
  name?: string;
}

/** Anyone may have written what a value says of a file, so only fields of the right type are kept. */
export function asFile(value: unknown): FileValue | undefined {
  if (!isRecord(value) || typeof value.$file !== 'string' || !/^[0-9a-f]{64}$/.test(value.$file)) return undefined;
  const { $file, type, bytes, name } = value;
  return {
    $file,
    ...(typeof type === 'string' && { type }),
    ...(typeof bytes === 'number' && { bytes }),
    ...(typeof name === 'string' && { name: name.replace(/\p{Bidi_Control}/gu, '') }),
  };
}

/** Each file in a value, once, in the order of the text. */
export function filesIn(value: unknown): FileValue[] {
  const found = new Map<string, FileValue>();
  const visit = (part: unknown): void => {
    const file = asFile(part);
    if (file) found.set(fileHref(file), file);
    else if (typeof part === 'object' && part !== null) Object.values(part).forEach(visit);
  };
  visit(value);
  return [...found.values()];
}

export function fileHref({ $file, type = '', name = '' }: FileValue): string {
  return `/files/${$file}?${new URLSearchParams({ type, name })}`;
}

/** An SVG can hold a script, so the server does not serve one as an image. */
export function hasPreview({ type = '' }: FileValue): boolean {
  return /^image\/(png|jpeg|gif|webp|avif)$/.test(type);
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Number((bytes / 1024).toFixed(1))} KiB` : `${Number((bytes / 2 ** 20).toFixed(1))} MiB`;
}

export function isFileSchema(schema: unknown): boolean {
  return isRecord(schema) && Array.isArray(schema.required) && schema.required.includes('$file');
}

/** Whether the form of this schema has a field for a file, at any depth. */
export function asksForFile(schema: unknown): boolean {
  return (
    isFileSchema(schema) || (typeof schema === 'object' && schema !== null && Object.values(schema).some(asksForFile))
  );
}
