import { useOnce } from '../../../api/live.ts';
import { useDebounced } from '../../../lib/use-debounced.ts';

/** The server's verdict on what is being typed. `current` is false while it is still about earlier text. */
export function useCheck<T>(
  text: string,
  check: (text: string) => Promise<T>,
): { result?: T; error?: Error; current: boolean } {
  const settled = useDebounced(text);
  const { data, error, outdated } = useOnce<T>(settled, () => check(settled));
  return { result: data, error, current: settled === text && !outdated };
}
