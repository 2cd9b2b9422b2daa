import type { FailureKind } from '@reweave/engine';
import type { Complaint } from './complaint.ts';

/** `against` and `retryable` are given only where they differ from what is usual for the kind. */
export interface Ruling {
  kind: FailureKind;
  against?: 'PROVIDER' | 'MODEL' | 'NOTHING';
  retryable?: boolean;
}

type Test = (complaint: Complaint) => boolean;

const says =
  (...patterns: RegExp[]): Test =>
  ({ words }) =>
    patterns.some((pattern) => pattern.test(words));
const status =
  (...codes: number[]): Test =>
  (complaint) =>
    codes.includes(complaint.status);
const all =
  (...tests: Test[]): Test =>
  (complaint) =>
    tests.every((test) => test(complaint));
const not =
  (test: Test): Test =>
  (complaint) =>
    !test(complaint);

const fromTheEdge: Test = ({ isPage, headers, words }) =>
  isPage || 'cf-mitigated' in headers || /^error code: 1\d{3}/.test(words);

/** One request is larger than a whole period's allowance, so no wait lets it pass. */
const outgrowsAllowance: Test = ({ words }) => {
  const [, limit, requested] = /limit:? (\d+), (?:used:? \d+, )?requested:? ~?(\d+)/.exec(words) ?? [];
  return Number(limit) > 0 && Number(requested) > Number(limit);
};

/** A server that takes the prompt's length from its window, and finds nothing left for the answer. */
const leavesNoRoom: Test = ({ text }) => /max_\w*tokens must be at least 1, got -/.test(text);

const refusesContent = says(
  /content ?(filter|policy|management|moderation|exists risk)|responsibleai|prohibited content/,
  /(was|been|is) flagged|requires moderation|moderation blocked|data ?inspection ?failed|(cyber|bio) policy/,
  /violat\w+ (of )?(our |the )?(usage|safety)|safety (system|reasons|filter|check)|(inappropriate|unsafe|sensitive) content/,
);

const lacksCredit = says(
  /insufficient ?(\w+ )?(quota|balance|credit|fund)|(credit|account) balance|(credits?|balance) (is |are )?(depleted|exhausted|too low)/,
  /(out of|no|more|available|purchase) credits|spend(ing)? (limit|cap|alert)|api usage limits|key limit exceeded|arrearage/,
  /billing ?(hard limit|not active|error|disabled|account)|(enable|requires) billing|payment required|budget (has been )?exceeded|exceeded ?budget/,
  /monthly (\w+ )?(limit|quota|cap)|per ?month|(weekly|hourly|session) usage limit|usage limit reached/,
);

const lacksAccess = says(
  /(invalid|incorrect|missing|expired|no|wrong) (x )?(api ?key|auth|credential|subscription key|access token)/,
  /api ?key.{0,30}(invalid|not valid|expired|leaked|not found|missing|revoked|blocked)|authentication ?(error|fail)|unauthenticated/,
  /(organization|account|project|workspace|access)( has been| is| was)? (disabled|deactivated|suspended|restricted|archived|terminated)/,
  /location is not supported|unsupported country|not available in your (country|region)|service disabled|consumer suspended/,
);

const lacksModel = says(
  /(model|deployment) ?(not ?found|not (available|supported)|decommissioned|terms required|permission blocked)/,
  /(model|deployment).{0,120}(does not exist|not found|decommissioned|deprecated|retired|no longer (available|supported))/,
  /(unknown|invalid|unsupported|no such|not a valid) model|model not exist|no (endpoints|allowed providers|models? loaded)/,
  /not a chat model|only supported in v1\/|does not (work with the specified model|support (chat|generate))|supported api model names/,
  /requires more (system |gpu )?memory|(unable|failed) to load model|error loading model/,
);

const deniesModel = says(
  /access to (the )?model|not allowed to access model|must be verified|model.{0,80}(blocked at|not available in)/,
);

/** llama.cpp and Ollama say so with a 500, and OpenRouter with a 404, though other requests would be answered. */
const lacksAbility = says(
  /(image|audio) input is not supported|missing data required for image input|tools param requires/,
  /does not support (tools|multimodal)|no endpoints found that support (tool|image|file)/,
);

const overflows = says(
  /context ?(length|window|size|limit|overflow)|maximum (prompt|model|sequence|input) length|max (model|seq) len/,
  /(prompt|input|request|messages?|payload|entity|body)( is| was| are)? too (long|large|big)|string (too long|above max length)/,
  /(prompt|input|request)( tokens?| length| size)?( count)?.{0,40}exceed(s|ed)? (the )?(\w+ ){0,2}(max|limit|token limit)/,
  /reduce the length|too many (input |total text )?(tokens|bytes)|only supports up to|range of input length|tokens.{0,40}must be <= \d+\. given/,
);

const limitsRate = says(
  /rate ?limit|too many (concurrent )?requests|throttl|resource (has been )?exhausted|per ?(min|sec)|concurrency limit/,
);
const lacksCapacity = says(
  /overload|(over|at|no|of|insufficient) ?capacity|capacity exceeded|high (demand|traffic)|(server|service) (is )?(too )?busy|^loading model|currently loading|resource unavailable|slow down|queue (is full|exceeded)/,
);

/**
 * The first that fits decides. What a reply says comes before its status, which often misleads.
 * The patterns read `Complaint.words`, where `rate_limit` and `Rate-Limit` are both `rate limit`.
 */
const RULES: [Test, Ruling][] = [
  [({ status: code }) => code >= 300 && code < 400, { kind: 'NETWORK', retryable: false }],
  [all(fromTheEdge, status(400, 403, 404, 405, 451)), { kind: 'NETWORK', retryable: false }],
  [status(407), { kind: 'NETWORK', retryable: false }],

  [says(/content filter(ing)? (error|system is down)/), { kind: 'SERVER_ERROR' }],
  [all(refusesContent, not(status(401, 404, 429)), not(lacksAccess)), { kind: 'CONTENT_FILTER' }],
  [says(/json validate failed|tool use failed|output parse failed/), { kind: 'EMPTY_OUTPUT' }],
  [lacksAbility, { kind: 'INVALID_REQUEST' }],
  [outgrowsAllowance, { kind: 'CONTEXT_OVERFLOW' }],
  [leavesNoRoom, { kind: 'CONTEXT_OVERFLOW' }],
  [status(413), { kind: 'CONTEXT_OVERFLOW' }],

  // Credit that other requests have reserved comes back, and a smaller request may still be affordable.
  [all(status(402), says(/in flight/)), { kind: 'RATE_LIMIT' }],
  [
    says(/can only afford|fewer max tokens|prompt tokens limit exceeded|required for long context/),
    { kind: 'QUOTA', against: 'NOTHING' },
  ],
  // A daily allowance that rolls says exactly when it has room again. One that resets at midnight does not.
  [says(/\((tpd|rpd)\).{0,100}try again in \d/), { kind: 'RATE_LIMIT' }],
  [all(status(0, 429), says(/per ?day|daily|\blimit:? 0\b(?!\.)/)), { kind: 'QUOTA', against: 'MODEL' }],
  [lacksCredit, { kind: 'QUOTA' }],
  [status(402), { kind: 'QUOTA' }],
  [all(says(/exceeded your current quota/), not(limitsRate)), { kind: 'QUOTA' }],

  [all(deniesModel, not(status(429))), { kind: 'MODEL_UNAVAILABLE' }],
  [lacksAccess, { kind: 'AUTH' }],
  [all(status(429), lacksCapacity, not(says(/rate limit (reached|exceeded)( for|:)/))), { kind: 'OVERLOADED' }],
  [says(/request too large|maximum context length/), { kind: 'CONTEXT_OVERFLOW' }],
  [status(429), { kind: 'RATE_LIMIT' }],
  [says(/max \w* ?tokens`? must be less than/), { kind: 'INVALID_REQUEST' }],
  [all(overflows, not(limitsRate)), { kind: 'CONTEXT_OVERFLOW' }],
  [says(/max tokens or model output limit was reached/), { kind: 'TRUNCATED_OUTPUT' }],
  [all(lacksModel, not(says(/parameter|unsupported value/))), { kind: 'MODEL_UNAVAILABLE' }],
  [limitsRate, { kind: 'RATE_LIMIT' }],
  [lacksCapacity, { kind: 'OVERLOADED' }],

  [status(401, 403), { kind: 'AUTH' }],
  [status(404, 410), { kind: 'MODEL_UNAVAILABLE' }],
  [status(408, 499, 504, 522, 524), { kind: 'TIMEOUT' }],
  [status(498, 503, 529), { kind: 'OVERLOADED' }],
  [status(409, 424, 425), { kind: 'SERVER_ERROR' }],
  [({ status: code }) => code >= 400 && code < 500, { kind: 'INVALID_REQUEST' }],

  // An error inside a stream has a type and no status.
  [all(status(0), says(/permission (error|denied)/)), { kind: 'AUTH' }],
  [all(status(0), says(/timed? ?out|deadline exceeded|unable to start processing/)), { kind: 'TIMEOUT' }],
  [all(status(0), says(/invalid (request|argument)|bad ?request/)), { kind: 'INVALID_REQUEST' }],
];

export function rule(complaint: Complaint): Ruling {
  return RULES.find(([fits]) => fits(complaint))?.[1] ?? { kind: 'SERVER_ERROR' };
}
