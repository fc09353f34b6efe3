import { invalid } from '../core/errors.js';
import type { NativeTables } from '../spi/native-tables.js';
import type { Procedure } from '../spi/procedures.js';
import type { StorageHandler, StorageHandlers } from '../spi/storage-handler.js';
import type { StorageContext } from './context.js';
import { HudiHandler } from './hudi/handler.js';
import { IcebergHandler } from './iceberg/handler.js';
import { JdbcHandler } from './jdbc/handler.js';
import { NativeHandler } from './native/handler.js';

export class HandlerRegistry implements StorageHandlers {
  readonly native: NativeTables;
  readonly all: readonly StorageHandler[];

  constructor(context: StorageContext) {
    this.native = new NativeHandler(context);
    this.all = [this.native, new IcebergHandler(context), new HudiHandler(context), new JdbcHandler(context)];
  }

  /** The handler that reads tables declared with this INPUTFORMAT, unless they are native. */
  forInputFormat(className: string | undefined): StorageHandler | undefined {
    return this.all.find(({ inputFormats }) => className !== undefined && inputFormats?.includes(className));
  }

  async procedures(): Promise<{ handler: StorageHandler; procedure: Procedure }[]> {
    const offered = this.all.map(async (handler) =>
      ((await handler.procedures?.()) ?? []).map((procedure) => ({ handler, procedure })),
    );
    return (await Promise.all(offered)).flat();
  }

  named(name: string): StorageHandler {
    const handler = this.all.find((each) => each.name === name.toLowerCase() || each.classNames.includes(name));
    if (handler) return handler;
    const known = this.all.slice(1).map((each) => `STORED BY ${each.name.toUpperCase()}`);
    throw invalid(`There is no storage handler named '${name}'. Use ${known.join(', ')}.`);
  }
}
