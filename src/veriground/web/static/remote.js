// The server's copy of a photo or a clip. It is lost in a restart, or pushed out by others.

/** Gives a function that calls `request(id)`, and on a 404 calls it again after `send`. */
export function resending(record, send) {
  let sending = null;
  return async (request) => {
    try {
      return await request(record.remote.id);
    } catch (error) {
      if (error.status !== 404) throw error;
      record.remote = await (sending ??= send().finally(() => (sending = null)));
      return request(record.remote.id);
    }
  };
}
