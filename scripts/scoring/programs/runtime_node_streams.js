// Three processes joined by streams with back-pressure, 50 records a second.
// Faulty: the last one awaits 60 ms for each record.
const { once } = require('events');
const { Transform } = require('stream');
const { setTimeout: sleep } = require('timers/promises');
const [role, mode] = process.argv.slice(2);
const SIZE = 16384;
process.title = role;
setInterval(() => process.memoryUsage(), 1000);
const roles = {
  async exporter() {
    for (let due = Date.now(); ; due += 20) {
      await sleep(Math.max(0, due - Date.now()));
      if (!process.stdout.write(String(due).padEnd(SIZE))) await once(process.stdout, 'drain');
    }
  },
  redactor() {
    const transform = (chunk, _, done) => done(null, chunk.toString().replace(/@/g, '*'));
    process.stdin.pipe(new Transform({ transform })).pipe(process.stdout);
  },
  async uploader() {
    let rest = '';
    for await (const chunk of process.stdin) {
      for (rest += chunk; rest.length >= SIZE; rest = rest.slice(SIZE)) {
        await sleep(mode === 'faulty' ? 60 : 3);
        console.log('record', Date.now() - parseInt(rest, 10));
      }
    }
  },
};
roles[role]();
