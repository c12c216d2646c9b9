// Healthy: parts trip a camera in trays of uneven size, and a worker checks each picture.
const { createHash } = require("crypto");
const { setTimeout: sleep } = require("timers/promises");
const { Worker, isMainThread, parentPort } = require("worker_threads");

async function camera() {
  process.title = "tray-camera";
  const checker = new Worker(__filename);
  checker.on("message", ({ part, taken }) => console.log(part, Date.now() - taken));
  for (let part = 0; ; await sleep(300 + Math.random() * 700)) {
    for (let left = 4 + Math.random() * 10; left > 0; left--) {
      await sleep(50 + Math.random() * 30);
      checker.postMessage({ part: part++, taken: Date.now(), picture: Buffer.alloc(640 * 480) });
    }
  }
}

if (isMainThread) {
  camera();
} else {
  parentPort.on("message", ({ part, taken, picture }) => {
    parentPort.postMessage({ part, taken, digest: createHash("sha512").update(picture).digest() });
  });
}
