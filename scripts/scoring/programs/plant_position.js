// A vehicle's navigator takes 20 fixes a second from a reader process.
// Fault: after a bad checksum the reader waits for an acknowledgement that never comes.
const { spawn } = require("child_process");
const { once } = require("events");
const readline = require("readline");
const { setTimeout: sleep } = require("timers/promises");

const [mode, role] = process.argv.slice(2);

async function readReceiver() {
  process.title = "gnss-reader";
  for (let fix = 0; ; fix++) {
    await sleep(50);
    if (mode === "faulty" && fix === 70) await once(process.stdin, "data");
    console.log(JSON.stringify({ fix, taken: Date.now(), north: fix * 0.1 }));
  }
}

function navigate() {
  process.title = "navigator";
  const reader = spawn(process.execPath, [__filename, mode, "reader"]);
  let north = 0;
  readline.createInterface({ input: reader.stdout }).on("line", (line) => {
    const position = JSON.parse(line);
    north += 0.3 * (position.north - north);
    console.log(position.fix, Date.now() - position.taken);
  });
}

if (role === "reader") readReceiver();
else navigate();
