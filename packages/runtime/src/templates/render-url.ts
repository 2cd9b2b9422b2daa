import { ReweaveError } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import { renderPieces, type Scope, type Segment } from './render.ts';

const DOT_SEGMENT = /(^|[/\\])(\.|%2e){1,2}([/\\]|$)/i;

/** An expression that starts the URL is taken as written. Later ones are escaped, so they stay within their part. */
export function renderUrl(template: string, scope: Scope): string {
  const trimmed = template.trim();
  const pieces = renderPieces(trimmed, scope);
  const [start = '', ...rest] = pieces.map(({ text, inserted }, index) =>
    // The round trip through bytes mends a lone surrogate, which cannot be escaped.
    inserted && index > 0 ? encodeURIComponent(Buffer.from(text).toString()) : text,
  );
  const url = start + rest.join('');
  const refuse = (cause: string): never => {
    throw new ReweaveError('BAD_USER_INPUT', `The URL ${quote(trimmed)} ${cause}`);
  };
  if (!/^\s*https?:\/\//i.test(url) || !URL.canParse(url))
    refuse('does not give an address that starts with http:// or https://.');
  if (DOT_SEGMENT.test(url.split(/[?#]/, 1)[0] ?? ''))
    refuse('would have "." or ".." as a segment of its path, which is refused.');
  // `DELETE /notes/{{ output.id }}` must never become `DELETE /notes/`.
  const query = pieces.findIndex(({ text, inserted }) => !inserted && /[?#]/.test(text));
  const path = pieces.slice(0, query < 0 ? undefined : query);
  if (path.some(({ isNull }) => isNull)) refuse('would have null in its path, which is refused.');
  const isEmptySegment = ({ text }: Segment, index: number): boolean =>
    text === '' && !!pieces[index - 1]?.text.endsWith('/') && /^([/?#]|$)/.test(pieces[index + 1]?.text ?? '');
  if (path.some(isEmptySegment)) refuse('would have an empty segment in its path, which is refused.');
  const { username, password } = new URL(url);
  if (username || password) refuse('has a user name or a password in it. Send them in the header Authorization.');
  return url;
}
