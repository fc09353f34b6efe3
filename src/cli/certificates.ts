// The server's certificate, from PEM files or from Hive's keystore keys.
import { readFileSync } from 'node:fs';
import tls from 'node:tls';
import { messageOf, StartupError } from '../core/errors.js';
import type { Settings } from '../core/settings/settings.js';

const JAVA_MAGICS = ['feedfeed', 'cececece'];

/** Throws a `StartupError` for a file that is missing, or in one of Java's own formats. */
function readKeyFile(file: string): Buffer {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new StartupError(`Cannot read ${file} (${messageOf(error)}).`);
  }
  if (!JAVA_MAGICS.includes(bytes.toString('hex', 0, 4))) return bytes;
  throw new StartupError(
    `${file} is a JKS keystore; convert it with keytool -importkeystore -srckeystore ${file} -destkeystore keystore.p12 -deststoretype PKCS12.`,
  );
}

function keyMaterial(settings: Settings, port: 'thrift' | 'web'): tls.TlsOptions {
  const ownKeystore = port === 'web' && settings.text('hive.server2.webui.keystore.path');
  if (ownKeystore)
    return { pfx: readKeyFile(ownKeystore), passphrase: settings.text('hive.server2.webui.keystore.password') };
  const passphrase = settings.text('hive.server2.keystore.password');
  const certificate = settings.text('skep.tls.certificate.file');
  if (certificate)
    return {
      cert: readKeyFile(certificate),
      key: readKeyFile(settings.text('skep.tls.key.file') || certificate),
      passphrase,
    };
  const keystore = settings.text('hive.server2.keystore.path');
  if (keystore) return { pfx: readKeyFile(keystore), passphrase };
  throw new StartupError('TLS needs skep.tls.certificate.file or hive.server2.keystore.path.');
}

/** It does the handshakes of the connections that it is handed. */
export function createTlsServer(settings: Settings, port: 'thrift' | 'web'): tls.Server {
  const material = keyMaterial(settings, port);
  try {
    return tls.createServer(material);
  } catch (error) {
    throw new StartupError(
      `Cannot load the TLS certificate and key; check the files and their password (${messageOf(error)}).`,
    );
  }
}
