import { field, refuse, textOf } from '../files/fields.ts';

// No refusal here repeats the value, since it may be a key.
export const variable = field({ type: 'string' }, (value) => {
  const name = textOf(value).trim();
  const looksLikeKey = name.length > 30 && /[a-z]/.test(name) && /[A-Z]/.test(name) && /\d/.test(name);
  if (/^[A-Za-z_]\w*$/.test(name) && !looksLikeKey) return name;
  return refuse('Expected the name of an environment variable, such as MY_KEY. The key itself goes in .env.');
});
