// Jobs are dealt in turn to three worker threads. Faulty: one waits for ever, 3.5 s in.
const fs = require('fs');
const { Worker, isMainThread, parentPort, workerData } = require('worker_threads');
if (isMainThread) {
  process.title = 'thumbnails';
  const workers = [0, 1, 2].map(index => new Worker(__filename, { workerData: index }));
  Promise.all(workers.map(worker => new Promise(go => worker.once('online', go)))).then(() => {
    const start = Date.now();
    let job = 0;
    for (const worker of workers) worker.on('message', at => console.log('job', Date.now() - at));
    setInterval(() => {
      const index = job++ % 3;
      const hang = process.argv[2] === 'faulty' && index === 1 && Date.now() - start > 3500;
      workers[index].postMessage({ at: Date.now(), hang });
    }, 20);
  });
} else {
  fs.writeFileSync('/proc/thread-self/comm', `resize-${workerData}`);
  parentPort.on('message', ({ at, hang }) => {
    if (hang) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    for (const end = performance.now() + 1; performance.now() < end;);
    parentPort.postMessage(at);
  });
}
