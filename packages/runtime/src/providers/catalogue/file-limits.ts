import type { ProviderSettings, ProviderType } from '../../settings/settings.ts';
import { isOllama } from '../ollama.ts';

export const PDF = 'application/pdf';

/** What one request may hold. Sizes are those of the files themselves, which grow by a third when they are sent. */
export interface AttachmentLimits {
  /** The largest file of each media type that is taken. */
  bytesByType: Record<string, number>;
  totalBytes: number;
  count: number;
}

const MB = 2 ** 20;
const sentAs = (megabytes: number): number => (megabytes * MB * 3) / 4;

function images(bytes: number, formats = ['png', 'jpeg', 'webp', 'gif']): Record<string, number> {
  return Object.fromEntries(formats.map((format) => [`image/${format}`, bytes]));
}

const LIMITS: Record<ProviderType, AttachmentLimits> = {
  openai: { bytesByType: { ...images(20 * MB), [PDF]: 50 * MB }, totalBytes: 50 * MB, count: 500 },
  anthropic: { bytesByType: { ...images(sentAs(5)), [PDF]: sentAs(32) }, totalBytes: sentAs(32), count: 100 },
  google: {
    bytesByType: { ...images(sentAs(100), ['png', 'jpeg', 'webp', 'heic', 'heif']), [PDF]: 50 * MB },
    totalBytes: sentAs(100),
    count: 3_600,
  },
  deepseek: { bytesByType: images(32 * MB), totalBytes: sentAs(48), count: 600 },
  groq: { bytesByType: images(sentAs(4)), totalBytes: sentAs(4), count: 5 },
  'openai-compatible': { bytesByType: { ...images(50 * MB), [PDF]: 50 * MB }, totalBytes: 50 * MB, count: 500 },
};

/** Models that are known to read only text. Any other is sent its files, and may refuse them itself. */
const TEXT_ONLY: Partial<Record<ProviderType, RegExp>> = {
  openai: /^(gpt-3\.5|gpt-4(-0613)?$|o[13]-mini)/,
  deepseek: /^deepseek-(chat|reasoner|(v4-)?pro|v4-flash)$/,
  groq: /llama-?3|gpt-oss|qwen3-32b|kimi-k2|compound/,
};

export function fileLimitsOf(provider: ProviderSettings, name: string): AttachmentLimits {
  const limits = LIMITS[provider.type];
  if (TEXT_ONLY[provider.type]?.test(name)) return { ...limits, bytesByType: {} };
  return isOllama(provider) ? { ...limits, bytesByType: images(limits.totalBytes, ['png', 'jpeg', 'webp']) } : limits;
}
