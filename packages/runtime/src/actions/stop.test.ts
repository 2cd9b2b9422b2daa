import { expect, test } from 'vitest';
import { Stop } from './stop.ts';

test('its signal has the first reason, whether it was asked for before the abort or after', () => {
  const [early, late] = [new Stop(), new Stop()];
  const { signal } = early;
  expect(signal.aborted).toBe(false);
  for (const reason of ['first', 'second']) for (const stop of [early, late]) stop.abort(reason);
  expect([signal.reason, late.signal.reason, late.reason]).toEqual(['first', 'first', 'first']);
});

test('each listener hears once, also if one before it stops listening as it hears', () => {
  const stop = new Stop();
  const heard: string[] = [];
  const unlisten = stop.listen(() => {
    heard.push('leaves');
    unlisten();
  });
  stop.listen(() => heard.push('stays'));
  stop.listen(() => heard.push('has left'))();
  stop.abort();
  stop.abort();
  expect(heard).toEqual(['leaves', 'stays']);
});

test('one that follows a signal is aborted with it', () => {
  const controller = new AbortController();
  const stop = Stop.following(controller.signal);
  expect(stop.aborted).toBe(false);
  controller.abort('why');
  expect([stop.reason, Stop.following(controller.signal).reason]).toEqual(['why', 'why']);
});
