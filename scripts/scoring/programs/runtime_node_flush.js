// A 50 Hz game loop saves its state. Faulty: all of it at once, not just what changed.
const fs = require('fs');
const faulty = process.argv[2] === 'faulty';
process.title = 'game-server';
const player = { name: 'player', items: Array.from({ length: 200 }, (_, id) => ({ id })) };
function save(milliseconds) { // bounded by time, so that it costs the same on any machine
  const end = performance.now() + milliseconds;
  let text;
  do text = JSON.stringify(player); while (performance.now() < end);
  fs.writeFile('state.json', text, () => {});
}
let due = performance.now();
(function tick() {
  console.log('tick', Math.round(performance.now() - due));
  do due += 20; while (due < performance.now());
  setTimeout(tick, due - performance.now());
})();
setInterval(() => save(faulty ? 160 : 2), 1100);
