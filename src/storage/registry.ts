import { invalid } from '../core/errors.js';
import type { StorageHandler } from '../spi/storage-handler.js';
import type { StorageContext } from './context.js';
import { IcebergHandler } from './iceberg/handler.js';

export class HandlerRegistry {
  private readonly handlers: readonly StorageHandler[];

  constructor(context: StorageContext) {
    this.handlers = [new IcebergHandler(context)];
  }

  async recover(): Promise<void> {
    for (const handler of this.handlers) await handler.recover?.();
  }

  /** By its name or one of its class names. */
  named(name: string): StorageHandler {
    const handler = this.handlers.find((each) => each.name === name.toLowerCase() || each.classNames.includes(name));
    if (handler) return handler;
    const known = this.handlers.map((each) => `STORED BY ${each.name.toUpperCase()}`).join(', ');
    throw invalid(`There is no storage handler named '${name}'. Use ${known}.`);
  }
}
