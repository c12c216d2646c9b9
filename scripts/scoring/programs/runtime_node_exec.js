// A 50 Hz telemetry loop runs a 300 ms health command. Faulty: with execFileSync.
const { execFile, execFileSync } = require('child_process');
const faulty = process.argv[2] === 'faulty';
process.title = 'telemetry';
let due = performance.now();
(function tick() {
  console.log('sample', Math.round(performance.now() - due));
  do due += 20; while (due < performance.now());
  setTimeout(tick, due - performance.now());
})();
setInterval(() => {
  if (faulty) execFileSync('sleep', ['0.3']);
  else execFile('sleep', ['0.3'], () => {});
}, 1200);
setInterval(() => process.memoryUsage(), 500);
