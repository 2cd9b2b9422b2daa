export function change() {
  return [
    '--- a/users.js',
    '+++ b/users.js',
    '+export function findUser(request) {',
    `+  return db.query("SELECT * FROM users WHERE name = '" + request.query.name + "'");`,
    '+}',
  ].join('\n');
}

export function securityTest({ needs: { change, review } }) {
  const isInjectable = /query\(.*\+\s*request\./.test(change);
  if (isInjectable && review.verdict === 'approve') {
    // `blame` says whose fault this is, and `topic` says which specialist could help.
    const error = new Error('The approved change builds SQL from request input.');
    throw Object.assign(error, { blame: 'review', topic: 'security' });
  }
  return { isInjectable, wasCaught: review.verdict === 'reject' };
}
