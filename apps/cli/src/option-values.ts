// Each reads the value of an option, or refuses it.
import { startsWithIsoDay } from '@reweave/engine';
import { InvalidArgumentError } from 'commander';

const AGO_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 1 to 65535, or 0 for any that is free.');
}

export function parsePositive(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It is a whole number from 1 up.');
}

export function parseAmount(text: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)(e-?\d+)?$/.test(text)) return Number(text.replace('$', ''));
  throw new InvalidArgumentError('Give a number, such as 20 or 0.50.');
}

export function parseTime(text: string): number {
  const [, count, unit = ''] = /^(\d+)([mhd])$/.exec(text) ?? [];
  const at = count ? Date.now() - Number(count) * (AGO_MS[unit] ?? 0) : Date.parse(text);
  if (count || (startsWithIsoDay(text) && !Number.isNaN(at))) return at;
  throw new InvalidArgumentError('Give a time such as 2026-01-31T09:30:00Z, or how long ago, such as 90m, 12h or 3d.');
}
