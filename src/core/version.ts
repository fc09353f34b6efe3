/** The Hive release whose behaviour Skep follows. Clients parse it to choose features. */
export const HIVE_VERSION = '4.0.1';
