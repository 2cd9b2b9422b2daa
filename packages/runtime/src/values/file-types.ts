// What type some content has, by its first bytes, by what its sender says, or by its name.
import path from 'node:path';
import type { FileValue } from '@reweave/engine';
import { cleanName, cleanType, UNKNOWN_TYPE } from './file-labels.ts';

/** The formats that models and browsers take, whose first bytes leave no doubt. */
const SIGNATURES: [type: string, start: RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
  ['application/pdf', /^255044462d3[12]2e/],
];

const OFFICE = 'application/vnd.openxmlformats-officedocument';
const BY_EXTENSION = new Map(
  Object.entries({
    png: 'image/png',
    jpg: 'image/jpeg',
    jpeg: 'image/jpeg',
    gif: 'image/gif',
    webp: 'image/webp',
    avif: 'image/avif',
    heic: 'image/heic',
    tif: 'image/tiff',
    tiff: 'image/tiff',
    svg: 'image/svg+xml',
    pdf: 'application/pdf',
    txt: 'text/plain',
    md: 'text/markdown',
    csv: 'text/csv',
    html: 'text/html',
    json: 'application/json',
    xml: 'application/xml',
    yaml: 'application/yaml',
    zip: 'application/zip',
    gz: 'application/gzip',
    tar: 'application/x-tar',
    mp3: 'audio/mpeg',
    wav: 'audio/wav',
    mp4: 'video/mp4',
    docx: `${OFFICE}.wordprocessingml.document`,
    xlsx: `${OFFICE}.spreadsheetml.sheet`,
    pptx: `${OFFICE}.presentationml.presentation`,
  }),
);

/** What clients and servers send when they do not know. The last is curl's. */
const VAGUE = [UNKNOWN_TYPE, 'binary/octet-stream', 'application/x-www-form-urlencoded'];
const NEVER_TEXT =
  /^(image\/(?!svg)|audio\/(?!.*mpegurl)|video\/|font\/|application\/(pdf|g?zip|x-tar|wasm|(x-)?protobuf)$)/;

export function typeByContent(content: readonly Uint8Array[]): string | undefined {
  const start = Buffer.concat(content.slice(0, 12), 12).toString('hex');
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** The declared type, unless it says nothing. */
export function specificType(declared: unknown): string | undefined {
  const type = cleanType(declared);
  return VAGUE.includes(type) ? undefined : type;
}

/** For a file from a disk or a browser, whose name, and so whose declared type, is often wrong. */
export function guessType(content: readonly Uint8Array[], name = '', declared?: string): string {
  const byName = BY_EXTENSION.get(path.extname(name).slice(1).toLowerCase());
  return typeByContent(content) ?? specificType(declared) ?? byName ?? UNKNOWN_TYPE;
}

/** Its own name, or one with the extension of its type. */
export function fileNameOf({ name, type }: FileValue): string {
  const extension = [...BY_EXTENSION].find(([, known]) => known === type)?.[0];
  return cleanName(name) ?? (extension ? `file.${extension}` : 'file');
}

/** Content of such a type is a file even if its bytes happen to be valid text, as a simple PDF's are. */
export function isNeverText(type: string | undefined): boolean {
  return NEVER_TEXT.test(type ?? '');
}
