/** Undefined past `limit` bytes. The rest is read and dropped, since a client that is cut off never sees the answer. */
export async function bodyWithin(request: AsyncIterable<Buffer>, limit: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) if ((bytes += chunk.length) <= limit) chunks.push(chunk);
  return bytes > limit ? undefined : Buffer.concat(chunks);
}
