// The settings of Hive and Hadoop that change results, location or security, and that Skep does not act on. A value that
// asks for what Skep does anyway is taken. Any other is refused, since ignoring it would mislead.

export interface Refusal {
  /** As in a definition, a key may stand for a family. An `fs.s3a.` key stands for each bucket's too. */
  readonly keys: readonly string[];
  /** The values that are taken besides the empty one, in any letter case. `*` is any text. */
  readonly takes?: readonly string[];
  readonly takesIf?: {
    readonly description: string;
    readonly test: (value: string, changed: ReadonlyMap<string, string>) => boolean;
  };
  readonly reason: string;
}

const OWN_METASTORE =
  "Skep has its own metastore, and would not see the other's tables. Once you have removed this, declare them again over their files.";
const NO_JAVA = 'Skep runs no Java classes.';
const NO_GRANTS = 'Skep has no grants; see skep.users.readonly.';
const ONE_WAY_TO_S3 = "Every catalog's files are reached with the fs.s3a keys.";
const NO_KERBEROS = 'Skep has no Kerberos or PAM; see hive.server2.authentication.';

const bareLocation = (location: string) => location.replace(/^file:\/*/, '/').replace(/\/+$/, '');

const LOCATION: readonly Refusal[] = [
  {
    keys: [
      ...['hive.metastore.uris', 'hive.metastore.uri.resolver', 'hive.metastore.service.discovery.mode'],
      ...['hive.metastore.ds.connection.url.hook', 'hive.metastore.glue.catalogid'],
    ],
    reason: OWN_METASTORE,
  },
  {
    keys: ['javax.jdo.option.ConnectionURL'],
    takes: ['jdbc:derby:memory:*'],
    reason: `${OWN_METASTORE} The start also takes an embedded Derby database that does not exist.`,
  },
  { keys: ['hive.metastore.db.type'], takes: ['derby'], reason: OWN_METASTORE },
  {
    keys: ['hive.metastore.client.factory.class', 'hive.imetastoreclient.factory.class', 'hive.metastore.client.impl'],
    takes: ['org.apache.hadoop.hive.*'],
    reason: OWN_METASTORE,
  },
  { keys: ['hive.metastore.rawstore.impl'], takes: ['*.ObjectStore', '*.CachedStore'], reason: OWN_METASTORE },
  { keys: ['hive.metastore.catalog.default'], takes: ['hive'], reason: 'The metastore has one catalog.' },
  {
    keys: ['fs.defaultFS'],
    takes: ['file:*', 'local'],
    reason: 'A path with no scheme is local, and there is no HDFS. Write s3a:// in each location that is in S3.',
  },
  {
    keys: ['hive.metastore.warehouse.external.dir'],
    takesIf: {
      description: "the warehouse's directory",
      test: (value, changed) => bareLocation(value) === bareLocation(changed.get('hive.metastore.warehouse.dir') ?? ''),
    },
    reason: 'Skep has one warehouse, at hive.metastore.warehouse.dir.',
  },
  {
    keys: ['hive.metastore.warehouse.tenant.colocation'],
    takes: ['false'],
    reason: "A table goes into its database's directory.",
  },
  {
    keys: ['metastore.metadata.transformer.translated.to.external.follows.renames'],
    takes: ['true'],
    reason: "A managed table's directory follows its name. Give the table a LOCATION.",
  },
  {
    keys: ['hive.exec.dynamic.partition.type.conversion'],
    takes: ['true'],
    reason: 'A partition is named by its value, so an int 01 is `p=1`. Use a string column to keep the spelling.',
  },
  { keys: ['iceberg.mr.catalog'], takes: ['hive'], reason: "Name the catalog in a table's iceberg.catalog." },
  { keys: ['fs.trash.interval'], takes: ['0'], reason: 'There is no trash: what is dropped cannot be brought back.' },
  { keys: ['fs.protected.directories'], reason: 'Only the allowed paths limit what a statement may delete.' },
];

const RESULTS: readonly Refusal[] = [
  { keys: ['hive.test.mode'], takes: ['false'], reason: 'Skep does not sample tables or rename targets for tests.' },
  { keys: ['mapreduce.input.pathFilter.class', 'mapred.input.pathFilter.class'], reason: NO_JAVA },
  { keys: ['hive.mapred.partitioner'], takes: ['*.DefaultHivePartitioner'], reason: NO_JAVA },
  {
    keys: ['mapreduce.input.linerecordreader.line.maxlength', 'mapred.linerecordreader.maxlength'],
    takes: ['2147483647'],
    reason: 'Long lines are never skipped.',
  },
  {
    keys: ['hive.metastore.partition.inherit.table.properties'],
    reason: "A partition does not take its table's properties.",
  },
  {
    keys: ['metastore.msck.repair.enable.partition.retention'],
    takes: ['false'],
    reason: 'Partitions do not expire. Drop them with ALTER TABLE.',
  },
  { keys: ['hive.server2.table.type.mapping'], takes: ['classic'], reason: 'Clients are told TABLE or VIEW.' },
];

const SECURITY: readonly Refusal[] = [
  {
    keys: [
      ...['hive.security.authorization.enabled', 'hive.metastore.authorization.storage.checks'],
      'hadoop.security.authorization',
    ],
    takes: ['false'],
    reason: NO_GRANTS,
  },
  {
    keys: [
      ...['hive.exec.pre.hooks', 'hive.semantic.analyzer.hook', 'hive.exec.driver.run.hooks'],
      ...['hive.query.lifetime.hooks', 'hive.exec.query.redactor.hooks', 'hive.server2.session.hook'],
      ...['hive.session.impl.classname', 'hive.session.impl.withugi.classname', 'hive.metastore.pre.event.listeners'],
    ],
    reason: `${NO_JAVA} What this one forbids or hides would be allowed.`,
  },
  { keys: ['hive.metastore.filter.hook'], takes: ['*.DefaultMetaStoreFilterHookImpl'], reason: NO_GRANTS },
  { keys: ['hadoop.security.authentication'], takes: ['simple'], reason: NO_KERBEROS },
  { keys: ['hive.server2.webui.use.spnego', 'hive.server2.webui.use.pam'], takes: ['false'], reason: NO_KERBEROS },
  {
    keys: ['hive.server2.webui.auth.method'],
    takes: ['none'],
    reason: 'The web port takes the logins of hive.server2.authentication.',
  },
  {
    keys: [
      ...['hive.server2.binary.include.ciphersuites', 'hive.server2.http.exclude.ciphersuites'],
      'hive.server2.webui.exclude.ciphersuites',
    ],
    reason: 'Choose the ciphers with --tls-cipher-list in NODE_OPTIONS.',
  },
  {
    keys: ['hive.ssl.protocol.blacklist'],
    takesIf: { description: 'versions before TLS 1.2', test: (value) => !/TLSv1\.[23]/i.test(value) },
    reason: 'Skep offers TLS 1.2 and 1.3.',
  },
  {
    keys: ['hadoop.security.credential.provider.path', 'fs.s3a.security.credential.provider.path'],
    reason: 'Skep reads no credential store. Put its secrets in hive-site.xml, as ${env.NAME} if need be.',
  },
  {
    keys: ['fs.permissions.umask-mode'],
    takesIf: { description: 'a mask that lets all read', test: (value) => /^[02]+$/.test(value) },
    reason: "Files get the umask of Skep's process. Remove this, and start Skep under that umask.",
  },
  {
    keys: ['hive.iceberg.allow.datafiles.in.table.location.only'],
    takes: ['false'],
    reason: "Only the allowed paths limit where an Iceberg table's files lie.",
  },
  {
    keys: ['orc.encrypt', 'orc.mask', 'parquet.crypto.factory.class', 'parquet.encryption.*'],
    reason: 'Skep does not encrypt columns, and writes to no table that has this property.',
  },
];

const S3: readonly Refusal[] = [
  {
    keys: ['fs.s3a.delegation.token.binding', 'fs.s3a.aws.credentials.provider.mapping', 'fs.s3a.auth.profile.*'],
    reason: "Give keys, or configure the AWS SDK's chain.",
  },
  {
    keys: ['fs.s3a.assumed.role.arn', 'fs.s3a.assumed.role.policy'],
    reason: 'To assume a role, use an AWS profile with role_arn, or web identity.',
  },
  {
    keys: [
      'fs.s3a.custom.signers',
      'fs.s3a.http.signer.class',
      'fs.s3a.audit.request.handlers',
      'fs.s3a.audit.execution.interceptors',
    ],
    reason: NO_JAVA,
  },
  { keys: ['fs.s3a.s3.client.factory.impl'], takes: ['*.DefaultS3ClientFactory'], reason: NO_JAVA },
  {
    keys: ['fs.s3a.signing-algorithm', 'fs.s3a.s3.signing-algorithm'],
    takes: ['AWS4SignerType', 'AWSS3V4SignerType'],
    reason: 'Requests have signatures of version 4.',
  },
  {
    keys: ['fs.s3a.proxy.host', 'fs.s3a.accesspoint.arn'],
    reason: 'Requests go straight to fs.s3a.endpoint.',
  },
  {
    keys: [
      'fs.s3a.accesspoint.required',
      'fs.s3a.access.grants.enabled',
      'fs.s3a.endpoint.fips',
      'fs.s3a.requester.pays.enabled',
    ],
    takes: ['false'],
    reason: 'Requests go to the bucket itself, at fs.s3a.endpoint, and its owner pays.',
  },
  { keys: ['fs.s3a.create.header.*', 'fs.s3a.object.tag*'], reason: 'Objects get no headers or tags of yours.' },
  {
    keys: [
      'fs.s3a.encryption.cse.*',
      'fs.s3.cse.*',
      'fs.s3.enableServerSideEncryption',
      'fs.s3.serverSideEncryption*',
      'fs.s3a.server-side-encryption-key',
    ],
    takes: ['false'],
    reason: 'Use fs.s3a.encryption.algorithm and fs.s3a.encryption.key.',
  },
  {
    keys: ['fs.s3.canned.acl', 'fs.s3.customAWSCredentialsProvider'],
    reason: 'The fs.s3a keys count for s3:// too.',
  },
  {
    keys: ['fs.s3.awsAccessKeyId', 'fs.s3a.awsAccessKeyId', 'iceberg.catalog.<name>.s3.access-key-id'],
    takesIf: { description: 'any, beside `fs.s3a.access.key`', test: (_, changed) => changed.has('fs.s3a.access.key') },
    reason: 'Use fs.s3a.access.key and fs.s3a.secret.key, which count for s3:// too.',
  },
  {
    keys: ['fs.s3a.encryption.key', 'fs.s3a.server-side-encryption.key'],
    takesIf: {
      description: 'any, beside an algorithm',
      test: (_, changed) =>
        [...changed].some(([key, value]) => /^fs\.s3a\..*encryption.algorithm$/.test(key) && value !== ''),
    },
    reason: 'A key needs fs.s3a.encryption.algorithm.',
  },
  {
    keys: ['iceberg.catalog.<name>.s3.endpoint'],
    takesIf: { description: 'any, beside `fs.s3a.endpoint`', test: (_, changed) => changed.has('fs.s3a.endpoint') },
    reason: ONE_WAY_TO_S3,
  },
  {
    keys: ['s3.sse.type', 's3.acl', 'client.assume-role.arn'].map((key) => `iceberg.catalog.<name>.${key}`),
    takes: ['none'],
    reason: ONE_WAY_TO_S3,
  },
];

export const REFUSALS: readonly Refusal[] = [...LOCATION, ...RESULTS, ...SECURITY, ...S3];
