// Sends 50 updates a second. Faulty: after 4 s a snapshot is serialised in the loop each second.
const fs = require("fs");
const faulty = process.argv[2] === "faulty";
const state = Array.from({length: 200}, (_, id) => ({id, x: id / 3, y: id / 7}));
const start = performance.now();
let due = start;

function tick() {
  JSON.stringify(state);
  fs.writeSync(1, `${(performance.now() - due).toFixed(1)}\n`);
  do due += 20; while (due < performance.now());
  setTimeout(tick, Math.ceil(due - performance.now()));
}

process.title = "gateway";
tick();
setInterval(() => {
  const now = performance.now();
  const span = faulty && now > start + 3900 ? 150 : 1;
  while (performance.now() < now + span) JSON.stringify(state);
}, 1000);
