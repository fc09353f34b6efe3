import http from 'node:http';

/** It listens only once the Thrift port does, so an answer from `/health` means that clients can connect. */
export const createWebServer = (): http.Server =>
  http.createServer((request, response) => {
    const isHealth = request.url?.split('?')[0] === '/health';
    response.writeHead(isHealth ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(isHealth ? { status: 'UP' } : { error: 'Not found' }));
  });
