// Healthy: a server on loopback gets small bursts of webhooks, with pauses of up to a second.
const http = require('http');
process.title = 'webhooks';
const agent = new http.Agent({ keepAlive: true });
let item = 0;

const server = http.createServer((request, response) => {
  request.resume().on('end', () => setTimeout(() => response.end('ok'), 2 + Math.random() * 10));
});

function burst() {
  const target = { host: '127.0.0.1', port: server.address().port, method: 'POST', agent };
  for (let left = 1 + Math.floor(Math.random() * 6); left > 0; left--) {
    const sent = Date.now();
    http.request(target, (response) => {
      response.resume().on('end', () => console.log(++item, Date.now() - sent));
    }).end('{"event": "push"}');
  }
  setTimeout(burst, 100 + Math.random() * 900);
}

server.listen(0, '127.0.0.1', burst);
