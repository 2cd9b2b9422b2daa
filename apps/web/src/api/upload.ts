import type { FileValue } from '../lib/files.ts';
import { session, UNREACHABLE } from './session.ts';

/** Stores a file for this person's next start or decision. An error's message is fit to show. */
export async function uploadFile(file: File): Promise<FileValue> {
  const answer = await fetch(`/files?${new URLSearchParams({ name: file.name })}`, { method: 'POST', body: file })
    .then((response) => response.json())
    .catch(() => ({ errors: [{ message: UNREACHABLE }] }));
  const [error] = answer.errors ?? [];
  if (error?.extensions?.code === 'UNAUTHENTICATED') session.set('out');
  if (error) throw new Error(error.message);
  return answer;
}
