export function addsUp({ output: { lines, total } }) {
  const sum = lines.reduce((sum, amount) => sum + amount, 0).toFixed(2);
  if (sum === total.toFixed(2)) return { pass: true };
  return {
    pass: false,
    topic: 'arithmetic',
    message: `The lines add up to ${sum}, but the total is ${total.toFixed(2)}.`,
  };
}
