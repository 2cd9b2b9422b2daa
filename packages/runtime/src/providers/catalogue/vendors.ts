import type { ProviderType } from '../../settings/settings.ts';

export type Vendor = Exclude<ProviderType, 'openai-compatible'>;

interface Lineup {
  /** For a node that names no models. */
  usual: string;
  /** A cheap one, for simple tasks. */
  small: string;
  /** Names that the vendor no longer serves at its own address, with their dated forms. */
  retired: RegExp;
  /** Names that the vendor's SDK knows and the price list lacks. */
  unpriced: string[];
}

/** The one place that names models. A test holds it against the installed SDKs, the price list, the docs and the examples. */
export const VENDORS: Record<Vendor, Lineup> = {
  anthropic: {
    usual: 'claude-sonnet-5-5',
    small: 'claude-haiku-5-5',
    retired: /^claude-([23]\b.*|(sonnet-4(-[05])?|opus-4(-[01])?)(-\d{8})?)$/,
    unpriced: ['claude-fable-5-2'],
  },
  openai: {
    usual: 'gpt-6.1-sol',
    small: 'gpt-6-luna',
    retired:
      /^(gpt-3\.5.*|gpt-4(-.*)?|gpt-4\.1-nano|gpt-4o-2024-05-13|gpt-5(-(mini|nano|pro))?|gpt-5(\.1)?-(chat-latest|codex.*)|gpt-5\.2-codex|o1(-pro)?|o3(-(mini|pro|deep-research))?|o4-mini(-deep-research)?)(-\d{4}-\d\d-\d\d)?$/,
    unpriced: ['gpt-6.1-terra'],
  },
  google: {
    usual: 'gemini-3.8-flash',
    small: 'gemini-3.5-flash-lite',
    retired: /^gemini-((1\.[05]|2\.0)-.*|2\.5-(pro|flash|flash-lite))$/,
    unpriced: [
      'gemini-4-carbon',
      'gemini-4-hydrogen',
      'gemini-4-neon',
      'gemini-2.5-computer-use-preview-10-2025',
      'gemini-3.1-flash-tts-preview',
      'gemini-nano-banana-2.1',
      'gemini-robotics-er-1.5-preview',
      'deep-research-pro-preview-12-2025',
      'nano-banana-pro-preview',
      'aqa',
    ],
  },
  deepseek: {
    usual: 'deepseek-flash',
    small: 'deepseek-flash',
    retired: /^deepseek-(chat|reasoner)$/,
    unpriced: [],
  },
  groq: {
    usual: 'openai/gpt-oss-120b',
    small: 'openai/gpt-oss-20b',
    retired: /^(llama3-(8|70)b-8192|mixtral-8x7b-32768)$/,
    unpriced: ['qwen-qwq-32b', 'qwen-2.5-32b', 'deepseek-r1-distill-qwen-32b'],
  },
};
