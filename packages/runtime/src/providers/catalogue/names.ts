/** What a model's name tells, whoever hosts it. In each table the first match wins. */
const FAMILIES: [RegExp, string][] = [
  // A distilled model is named after its teacher first, and shares the teacher's mistakes.
  [/deepseek/, 'deepseek'],
  [/claude/, 'claude'],
  [/gemini|gemma/, 'gemini'],
  [/(\b|chat)gpt|^o\d\b|codex/, 'gpt'],
  [/qwen|\bq[wv]q/, 'qwen'],
  [/llama/, 'llama'],
  [/(mis|mix|codes|devs|magis|minis|pix)tral/, 'mistral'],
  [/\bgrok/, 'grok'],
  [/\bkimi|moonshot/, 'kimi'],
  [/glm-?\d/, 'glm'],
  [/\bphi-?\d/, 'phi'],
  [/\bcommand-|\baya\b/, 'command'],
  [/\bnova-/, 'nova'],
  [/minimax/, 'minimax'],
  [/granite/, 'granite'],
];

const TIERS: [RegExp, number][] = [
  [/\b(nano|micro|mini|tiny|small|lite|haiku|flash|instant|luna)\b|gemma|gpt-3/, 1],
  [/(?<![\d.x])([12]?\d|3[0-2])(\.\d+)?b\b(?<!a\d+b)/, 1],
  [/\b(opus|fable|pro|ultra|max|large|astra|reasoner)\b|\b[4-9]\d\db\b/, 3],
];

const OPENAI_REASONERS = /^(o\d\b|gpt-([5-9]|[12]\d)\b(?!.*chat))/;

const SILENT_THINKERS = [
  /^o\d\b/,
  /gpt-([5-9]|[12]\d)\b(?!.*chat)/,
  /codex/,
  /gemini-(2\.5|[3-9])(?!.*lite)/,
  /gemini-(?!.*lite).*latest/,
  /claude-[a-z]+-(4[-.][7-9]|[5-9]|[1-9]\d)\b/,
  /grok-[4-9]/,
];

/** Without the publisher that hosts put in front, as in `meta-llama/llama-4`. */
function bare(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1).toLowerCase();
}

function knownFamily(name: string): string | undefined {
  return FAMILIES.find(([pattern]) => pattern.test(bare(name)))?.[1];
}

export function familyOf(name: string): string {
  return knownFamily(name) ?? bare(name);
}

/** From 1 to 3. A model of no known family is taken for a small one. */
export function tierOf(name: string): number {
  return TIERS.find(([pattern]) => pattern.test(bare(name)))?.[1] ?? (knownFamily(name) ? 2 : 1);
}

/** Under OpenAI's own name for it, as on Azure. A host that puts `openai/` in front translates requests itself. */
export function isOpenAiReasoner(name: string): boolean {
  return OPENAI_REASONERS.test(name.toLowerCase());
}

/** Whether it may reason for minutes without streaming a byte. */
export function thinksInSilence(name: string): boolean {
  return SILENT_THINKERS.some((pattern) => pattern.test(bare(name)));
}
