/** The formats' fields whose values are names, fixed words or quantities, and so never hold a #: whole sections, */
const CLOSED_SECTIONS =
  `budget escalation repair onCrash providers models fallback reviewers planner breaker retry lease
  drain retention synchronous signingKeyEnv limits temporal`.split(/\s+/);
/** and fields within nodes, skills, schemas and notifications. */
const CLOSED_FIELDS = `needs skill alternatives split call worker named timeout idempotent pivot optional approve
  commitment method models type format required secretEnv audience`.split(/\s+/);
/** Under these, the keys are the author's own. */
const OPEN_FIELDS = ['with', 'body', 'vars', 'env', 'headers', 'default', 'output'];

const COMMENT = /([ \t]+)#([^\n]*)/y;
const BLANK_THEN_COMMENT = /["']?(?::|[ \t]*\n[ \t]*-|:[ \t]*\n[ \t]*-)([ \t]+)#([^\n]*)/y;

/**
 * Whether the comment after a bare value is more likely a part of that value, as in `ticket #{{ input.id }}` or
 * `channel: #general`. `end` is where the value ends or, if it is blank, where the scalar before it does.
 */
export function cutsValue(text: string, end: number, value: string, keys: string[]): boolean {
  const pattern = value === '' ? BLANK_THEN_COMMENT : COMMENT;
  pattern.lastIndex = end;
  const [, gap = '', comment] = pattern.exec(text) ?? [];
  if (comment === undefined) return false;
  const field = keys.at(-1) ?? '';
  const isOpen = keys.slice(0, -1).some((key) => OPEN_FIELDS.includes(key));
  if (CLOSED_SECTIONS.includes(keys[0] ?? '') || (CLOSED_FIELDS.includes(field) && keys.length > 1 && !isOpen))
    return false;
  const isInQuotes = value.split('"').length % 2 === 0 && comment.includes('"');
  // Outside a script, a lone apostrophe opens no quote.
  if (field === 'run' && !isOpen && (isInQuotes || (value.split("'").length % 2 === 0 && comment.includes("'"))))
    return true;
  const holdsTemplate = gap === ' ' && field !== 'run' && value !== '' && /\{[{%]/.test(comment);
  return /^[^\s#]/.test(comment) || isInQuotes || holdsTemplate;
}
