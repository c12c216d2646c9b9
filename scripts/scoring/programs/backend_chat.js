// Checks and relays 40 chat messages a second.
// Faulty: one message makes the check's regular expression backtrack for a second or two.
process.title = 'chat-relay';
const faulty = process.argv[2] === 'faulty';
const plainWords = /^(\w+\s?)*$/;
let item = 0;
let last = performance.now();
setInterval(() => {
  item++;
  const text = faulty && item === 150 ? 'a'.repeat(27) + '!' : `hello from room ${item}`;
  const isPlain = plainWords.test(text);
  const now = performance.now();
  console.log(item, Math.max(0, now - last - 25).toFixed(1), isPlain);
  last = now;
}, 25);
