#!/usr/bin/env node
// CommonJS on purpose: libuv reads the pool size once, and an ES module entry has already started the pool.
// Each running query holds one thread, so the default of four would stall file I/O behind queries.
process.env.UV_THREADPOOL_SIZE ??= '64';
// The bundle has the thrift package's `new Buffer`, of which Node warns only outside node_modules.
process.noDeprecation = true;
require('../dist/skep.js');
