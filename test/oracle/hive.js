// A real HiveServer2 with an embedded Derby metastore and local MapReduce, on loopback.
// `node test/oracle/hive.js [port]` runs one until it is interrupted.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cache } from '../interop/tools.js';
import { temporaryDirectory } from '../support/server.js';

// These hold other versions of classes that Hive's own jars have.
const CLASHING = ['hadoop-client-api', 'slf4j-reload4j', 'protobuf-java'];
const START_TIMEOUT_MS = 300_000;

/** Hive 4.0 runs on Java 8 only. */
function java8() {
  const home = process.env.JAVA8_HOME ?? path.join(cache, 'jdk8');
  if (!process.env.JAVA8_HOME && !existsSync(path.join(home, 'bin/java'))) {
    execFileSync('micromamba', ['create', '-y', '-q', '-p', home, '-c', 'conda-forge', 'openjdk=8']);
  }
  return path.join(home, 'bin/java');
}

function hiveJars() {
  const [pom, settings] = ['pom.xml', 'settings.xml'].map((name) => path.join(import.meta.dirname, name));
  const [lib, stamp] = ['lib', 'pins.txt'].map((name) => path.join(cache, 'hive', name));
  const pins = readFileSync(pom, 'utf8');
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== pins) {
    rmSync(lib, { recursive: true, force: true });
    const goal = [
      'dependency:copy-dependencies',
      '-DincludeScope=runtime',
      `-DexcludeArtifactIds=${CLASHING}`,
      `-DoutputDirectory=${lib}`,
    ];
    execFileSync('mvn', ['-B', '-q', '-gs', settings, '-f', pom, ...goal], { stdio: 'inherit' });
    writeFileSync(stamp, pins);
  }
  return path.join(lib, '*');
}

/** For ADD JAR. It holds the older of the two JsonSerDe classes. */
export function hcatalogJar() {
  const [directory, settings] = [path.join(cache, 'hcatalog'), path.join(import.meta.dirname, 'settings.xml')];
  const jar = path.join(directory, 'hive-hcatalog-core-4.0.1.jar');
  const goal = ['dependency:copy', '-Dartifact=org.apache.hive.hcatalog:hive-hcatalog-core:4.0.1'];
  if (!existsSync(jar)) execFileSync('mvn', ['-B', '-q', '-gs', settings, ...goal, `-DoutputDirectory=${directory}`]);
  return jar;
}

const configuration = (home, port) => ({
  'hive.server2.thrift.bind.host': '127.0.0.1',
  'hive.server2.thrift.port': port,
  'hive.server2.webui.port': 0,
  'hive.server2.enable.doAs': false,
  'hive.server2.logging.operation.enabled': false,
  'hive.server2.materializedviews.registry.impl': 'DUMMY',
  'hive.materializedview.rewriting': false,
  'hive.notification.event.poll.interval': '0s',
  'hive.scheduled.queries.executor.enabled': false,
  'javax.jdo.option.ConnectionURL': 'jdbc:derby:memory:metastore;create=true',
  'datanucleus.schema.autoCreateAll': true,
  'hive.metastore.schema.verification': false,
  'hive.metastore.warehouse.dir': path.join(home, 'warehouse'),
  'hive.exec.scratchdir': path.join(home, 'scratch'),
  'hive.execution.engine': 'mr',
  'mapreduce.framework.name': 'local',
  'mapreduce.task.io.sort.mb': 8,
  'hadoop.tmp.dir': path.join(home, 'hadoop'),
  'mapreduce.jobtracker.staging.root.dir': path.join(home, 'staging'),
  'hive.exec.submitviachild': false,
  'hive.exec.submit.local.task.via.child': false,
  'hive.auto.convert.join': false,
  'hive.fetch.task.conversion': 'more',
  'hive.stats.autogather': false,
  'hive.stats.column.autogather': false,
  'hive.query.results.cache.enabled': false,
});

function siteXml(settings) {
  const escape = (value) => String(value).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const properties = Object.entries(settings).map(
    ([name, value]) => `<property><name>${name}</name><value>${escape(value)}</value></property>`,
  );
  return `<configuration>\n${properties.join('\n')}\n</configuration>\n`;
}

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = net.connect(port, '127.0.0.1', () => resolve(Boolean(socket.destroy())));
    socket.on('error', () => resolve(false));
  });

/** Installs Hive into .cache/ if need be, and gives the function that launches it with no databases. */
export function hiveLauncher(jvmOptions) {
  const [program, jars] = [java8(), hiveJars()];
  return (port) => {
    const home = temporaryDirectory();
    const log = path.join(home, 'hive.log');
    writeFileSync(path.join(home, 'hive-site.xml'), siteXml(configuration(home, port)));
    const properties = ['user.timezone=UTC', 'file.encoding=UTF-8', `java.io.tmpdir=${home}`, 'hive.log.level=WARN'];
    const server = ['-cp', [home, jars].join(path.delimiter), 'org.apache.hive.service.server.HiveServer2'];
    const output = openSync(log, 'w');
    const child = spawn(program, [...jvmOptions, ...properties.map((property) => `-D${property}`), ...server], {
      cwd: home,
      stdio: ['ignore', output, output],
    });
    return { child, home, log };
  };
}

/** It stops when this process ends. */
export async function startHive(port) {
  if (await isListening(port)) throw new Error(`Port ${port} is in use.`);
  const { child, home, log } = hiveLauncher(['-Xmx1500m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'])(port);
  const stop = () => child.kill('SIGKILL');
  process.prependOnceListener('exit', stop);
  const closed = once(child, 'close');
  for (const deadline = Date.now() + START_TIMEOUT_MS; !(await isListening(port)); await sleep(500)) {
    if (child.exitCode !== null || Date.now() > deadline) {
      throw new Error(`Hive did not start:\n${readFileSync(log, 'utf8').slice(-4000)}`);
    }
  }
  return { home, closed, stop };
}

if (process.argv[1] === import.meta.filename) {
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit());
  const port = Number(process.argv[2] ?? 11900);
  const { home, closed } = await startHive(port);
  console.log(`Hive listens on 127.0.0.1:${port}; its files and logs are in ${home}`);
  await closed;
}
