import type { Zone } from './format.ts';
import { createStore, type ValueStore } from './store.ts';

type Theme = 'system' | 'light' | 'dark';

function preference<T extends string>(name: string, initial: T): ValueStore<T> {
  const key = `reweave.${name}`;
  const saved = typeof window === 'undefined' ? null : (localStorage.getItem(key) as T | null);
  const store = createStore(saved ?? initial);
  store.subscribe(() => localStorage.setItem(key, store.get()));
  return store;
}

export const zone = preference<Zone>('zone', 'local');
export const theme = preference<Theme>('theme', 'system');

theme.subscribe(() => {
  document.documentElement.dataset.scheme = theme.get();
});
