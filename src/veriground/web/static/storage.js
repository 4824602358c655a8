// Keeps the latest photos and clips, with their answers, in this browser, for a reload or Back.
// A record's id is the time at which it was opened. Its file is stored apart, and so only once.

const MOST = 10;

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let database = null;

/** Runs `work` on the stores of records and of files, and waits until it is written. */
async function transaction(work) {
  const create = ({ target }) => ["records", "files"].forEach((name) => target.result.createObjectStore(name));
  database ??= settled(Object.assign(indexedDB.open("veriground"), { onupgradeneeded: create }));
  const open = (await database).transaction(["records", "files"], "readwrite");
  const written = new Promise((resolve, reject) => Object.assign(open, { oncomplete: resolve, onabort: () => reject(open.error) }));
  return (await Promise.all([work(open.objectStore("records"), open.objectStore("files")), written]))[0];
}

export const keep = ({ file, ...record }) =>
  transaction(async (records, files) => {
    const ids = await settled(records.getAllKeys());
    records.put(record, record.id);
    if (ids.includes(record.id)) return;
    files.put(file, record.id);
    for (const old of ids.slice(0, 1 - MOST)) [records, files].forEach((store) => store.delete(old));
  });

/** Undefined if it is no longer kept. */
export const recall = (id) =>
  transaction(async (records, files) => {
    const record = await settled(records.get(id));
    return record && { ...record, file: await settled(files.get(id)) };
  });

export const forget = (id) => transaction((...stores) => stores.forEach((store) => store.delete(id)));
