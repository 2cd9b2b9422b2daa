import { usePathname, useSearchParams } from 'next/navigation';
import { type RefObject, useLayoutEffect, useRef } from 'react';

const positions = new Map<string, { list: number; page: number }>();

/** Puts a list back where it was when its address was last open. On a narrow screen it is the page that scrolls. */
export function useKeptScroll(): RefObject<HTMLDivElement | null> {
  const scroller = useRef<HTMLDivElement>(null);
  const address = `${usePathname()}?${useSearchParams()}`;
  const atMount = useRef(positions.get(address));
  useLayoutEffect(() => {
    if (!atMount.current) return;
    scroller.current?.scrollTo(0, atMount.current.list);
    scrollTo(0, atMount.current.page);
  }, []);
  useLayoutEffect(() => {
    const note = (): unknown => positions.set(address, { list: scroller.current?.scrollTop ?? 0, page: scrollY });
    note();
    addEventListener('scroll', note, true);
    return () => removeEventListener('scroll', note, true);
  }, [address]);
  return scroller;
}
