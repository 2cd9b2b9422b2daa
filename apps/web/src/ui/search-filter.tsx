import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { useUrl } from '../lib/url.ts';
import { useDebounced } from '../lib/use-debounced.ts';

interface SearchFilterProps {
  /** Its parameter in the URL. */
  name: string;
  label: string;
  placeholder?: string;
  /** The id of a `datalist` of suggestions. */
  list?: string;
}

/** A filter that is typed. The URL follows after a pause, and the box follows the URL, as on Back. */
export function SearchFilter({ name, label, placeholder = label, list }: SearchFilterProps): ReactNode {
  const url = useUrl();
  const applied = url.get(name) ?? '';
  const [text, setText] = useState(applied);
  const settled = useDebounced(text.trim());
  const apply = useEffectEvent((value: string) => value !== applied && url.set({ [name]: value }));
  const follow = useEffectEvent((value: string) => value !== settled && setText(value));
  useEffect(() => void apply(settled), [settled]);
  useEffect(() => void follow(applied), [applied]);
  return (
    <div className="relative w-full md:w-64">
      <Search className="pointer-events-none absolute inset-y-0 left-2.5 my-auto text-muted" />
      <input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        list={list}
        autoComplete="off"
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
        className="control h-7 py-0 pl-8 max-md:h-9"
      />
    </div>
  );
}
