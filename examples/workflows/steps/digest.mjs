export function notes({ needs }) {
  return needs.rewrite.map((line) => `- ${line}`).join('\n');
}
