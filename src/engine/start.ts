import type { Settings } from '../core/settings/settings.js';
import type { FileStore } from '../fs/file-store.js';
import type { ExecutionEngine } from '../spi/engine.js';
import { ChoosingEngine } from './choosing-engine.js';
import { DuckDbEngine } from './duckdb/duckdb-engine.js';
import { defaultMemoryLimit } from './memory-limit.js';

export interface EngineOptions {
  readonly scratchDirectory: string;
  /** The server's. */
  readonly settings: Settings;
  readonly fileStore: FileStore;
}

export async function startEngine({ scratchDirectory, settings, fileStore }: EngineOptions): Promise<ExecutionEngine> {
  const embedded = await DuckDbEngine.start({
    scratchDirectory,
    memoryLimit: settings.text('skep.engine.memory.limit') || defaultMemoryLimit(),
  });
  return new ChoosingEngine(embedded, async () => {
    const { SparkEngine } = await import('./spark/spark-engine.js');
    return new SparkEngine(settings, fileStore, scratchDirectory);
  });
}
