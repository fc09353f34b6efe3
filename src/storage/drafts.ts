import { isDraft } from '../fs/local-files.js';
import { joinPath, pathOf } from '../fs/location.js';
import { supports } from '../fs/schemes.js';
import type { StorageContext } from './context.js';

/** Removes the half-written files below a directory, but for those that another process has begun since this one did. */
export async function removeDrafts(directory: string, { fileStore }: StorageContext): Promise<void> {
  if (!supports(directory, 'direct-access')) return;
  const drafts = (await fileStore.walk(directory)).filter(
    ({ name, modifiedMillis }) => isDraft(name) && modifiedMillis < performance.timeOrigin,
  );
  await fileStore.remove(drafts.map(({ name }) => joinPath(pathOf(directory), name)));
}
