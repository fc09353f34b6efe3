// A commit to local directories is a list of steps, recorded in the intent log before the first is made. Unless the
// metastore then takes the commit's id, they are undone.
import { lstatSync } from 'node:fs';
import { lstat, mkdir, readdir, rename, rmdir, unlink, open } from 'node:fs/promises';
import path from 'node:path';
import { mapConcurrently } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { flush, removeTree } from '../../fs/durable.js';
import { isTaken, unlessMissing } from '../../fs/file-system.js';
import { ancestorsOf, isWithin, parentOf } from '../../fs/location.js';
import { claimName } from './data-files.js';
import type { Leftovers } from './hidden-objects.js';

export type Step =
  | { readonly make: string }
  | {
      readonly from: string;
      readonly to: string;
      /** Set for a new file: what to call it, if that name is free. Another server may take `to` first. */
      readonly name?: string;
    };

/** Its own `steps`, `objects` and `emptied` are what to undo and delete unless the commit has landed. */
export interface NativeIntent extends Leftovers {
  /** Hidden directories to remove whatever the outcome. */
  readonly scratch: readonly string[];
  readonly steps: readonly Step[];
  /** In place of `steps` when they are many: the intents that hold them. */
  readonly chunkIds?: readonly string[];
  /** The one step is the commit, so it is never undone. */
  readonly isAtomic?: boolean;
  /** The table that takes the intent's id, and what to delete once it has. */
  readonly commit?: (Leftovers & { readonly tableId: string }) | undefined;
}

export const isPresent = (entry: string): boolean => lstatSync(entry, { throwIfNoEntry: false }) !== undefined;

async function parentsOf(steps: readonly Step[]): Promise<string[]> {
  const parents = new Set<string>();
  await new Pacer().forEach(steps, (step) => {
    for (const entry of 'make' in step ? [step.make] : [step.from, step.to]) parents.add(path.dirname(entry));
  });
  return [...parents];
}

export const isInScratch = (entry: string, scratch: readonly string[]): boolean =>
  scratch.some((directory) => isWithin(entry, directory));

async function flushAll(directories: readonly string[]): Promise<void> {
  await mapConcurrently(directories, (directory) => unlessMissing(flush(directory), undefined));
}

/**
 * Call before steps are recorded that set old files aside. Those must be found again after a power cut, and so must the
 * staged files: undoing would take an old file for the new one of the same name.
 */
export async function flushScratch(steps: readonly Step[], scratch: readonly string[]): Promise<void> {
  const inScratch = (await parentsOf(steps)).filter((parent) => isInScratch(parent, scratch)).flatMap(ancestorsOf);
  await flushAll([...new Set([...inScratch.filter((each) => isInScratch(each, scratch)), ...scratch.map(parentOf)])]);
}

/** A rename would replace another's file, so the name is first taken by an empty one, which readers pass over. */
const reserve = (file: string): Promise<boolean> =>
  open(file, 'wx').then(
    (handle) => {
      // Nothing was written through it, so nothing waits for this.
      handle.close().catch(() => undefined);
      return true;
    },
    (error: unknown) => {
      if (isTaken(error)) return false;
      throw error;
    },
  );

/** A new file whose name is taken gets another in `steps`, and `record` is then called before it is used. */
export async function applySteps(
  steps: Step[],
  scratch: readonly string[],
  record: (index: number) => void,
): Promise<void> {
  for (const [i, planned] of steps.entries()) {
    if ('make' in planned) {
      await mkdir(planned.make, { recursive: true });
      continue;
    }
    const { from, name } = planned;
    let { to } = planned;
    while (name !== undefined && !(await reserve(to))) {
      const directory = path.dirname(to);
      const later = steps.flatMap((step) =>
        'to' in step && path.dirname(step.to) === directory ? path.basename(step.to) : [],
      );
      to = path.join(directory, claimName(name, new Set([...(await readdir(directory)), ...later])));
      steps[i] = { from, to, name };
      record(i);
    }
    await rename(from, to);
  }
  await flushAll((await parentsOf(steps)).filter((parent) => !isInScratch(parent, scratch)));
}

/** Removes the empty files that hold the names of new ones which never came. */
export async function releaseNames(steps: readonly Step[]): Promise<void> {
  for (const step of steps) {
    if ('make' in step || step.name === undefined || !isPresent(step.from)) continue;
    const status = await unlessMissing(lstat(step.to), undefined);
    if (status?.isFile() && status.size === 0) await unlessMissing(unlink(step.to), undefined);
  }
}

/** Undoes however many of the steps were made. Safe to repeat. */
export async function undoSteps(steps: readonly Step[]): Promise<void> {
  await releaseNames(steps);
  for (const step of steps.toReversed()) {
    // A directory that was never made, or that someone has put files in, stays as it is.
    if ('make' in step) await rmdir(step.make).catch(() => undefined);
    else if (isPresent(step.to) && !isPresent(step.from)) {
      // A power cut can take a scratch directory that only new files were in.
      await mkdir(path.dirname(step.from), { recursive: true });
      await rename(step.to, step.from);
    }
  }
  await flushAll(await parentsOf(steps));
}

export async function removeScratch(scratch: readonly string[]): Promise<void> {
  for (const directory of scratch) await removeTree(directory);
}
