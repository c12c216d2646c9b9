// Hands 25 receipts a second to a child process that signs them.
// Faulty: the child is killed, and the parent keeps the receipts for a child that never returns.
const { fork } = require('child_process');
const { createHmac } = require('crypto');

if (process.argv[2] === 'signer') {
  process.title = 'signer';
  process.on('message', (receipt) => {
    const signature = createHmac('sha256', 'test').update(JSON.stringify(receipt)).digest('hex');
    process.send({ ...receipt, signature });
  });
} else {
  process.title = 'receipts';
  const signer = fork(__filename, ['signer']);
  const unsent = [];
  let item = 0;
  signer.on('error', console.error);
  signer.on('message', (receipt) => {
    console.log(receipt.item, Date.now() - receipt.made);
    if (receipt.item === 90 && process.argv[2] === 'faulty') signer.kill('SIGKILL');
  });
  setInterval(() => {
    const receipt = { item: ++item, made: Date.now() };
    if (signer.connected) signer.send(receipt);
    else unsent.push(receipt);
  }, 40);
}
