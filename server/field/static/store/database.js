// IndexedDB. Every store but `files` is kept apart by `owner`, the person's e-mail address.

const STORES = {
  people: { keyPath: "owner" },
  written: { keyPath: "key", autoIncrement: true },
  pulled: { keyPath: ["owner", "id"] },
  seen: { keyPath: ["owner", "entry"] },
  uploads: { keyPath: ["owner", "sha256"] },
  drafts: { keyPath: ["owner", "name"] },
  overviews: { keyPath: "owner" },
  files: { keyPath: "name" },
};

export class StorageError extends Error {
  constructor(cause) {
    const full = cause?.name === "QuotaExceededError";
    super(full ? "This tablet's storage is full." : "This tablet's storage failed.", { cause });
    this.full = full;
  }
}

let connection = null;

function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function open() {
  const request = indexedDB.open("siltwatch", 1);
  request.onupgradeneeded = () => {
    for (const [name, options] of Object.entries(STORES)) {
      request.result.createObjectStore(name, options).createIndex("owner", "owner");
    }
  };
  const db = await settled(request);
  db.onversionchange = () => db.close();
  return db;
}

function stores(transaction) {
  const store = (name) => transaction.objectStore(name);
  const keysOf = (name, owner) => settled(store(name).index("owner").getAllKeys(owner));
  return {
    get: (name, key) => settled(store(name).get(key)),
    all: (name, owner) => settled((owner ? store(name).index("owner") : store(name)).getAll(owner)),
    keys: (name) => settled(store(name).getAllKeys()),
    put: (name, value) => void store(name).put(value),
    remove: (name, key) => void store(name).delete(key),
    clear: async (name, owner) =>
      (await keysOf(name, owner)).forEach((key) => store(name).delete(key)),
  };
}

async function attempt(mode, work) {
  connection ??= open();
  const transaction = (await connection).transaction(Object.keys(STORES), mode, {
    durability: "strict",
  });
  const ended = new Promise((resolve) => {
    transaction.oncomplete = () => resolve(null);
    transaction.onabort = () => resolve(transaction.error ?? new DOMException("", "AbortError"));
  });
  let result;
  try {
    result = await work(stores(transaction));
  } catch (error) {
    try {
      transaction.abort();
    } catch {
      // It has already ended.
    }
    await ended;
    throw transaction.error ?? error;
  }
  const failure = await ended;
  if (failure) {
    throw failure;
  }
  return result;
}

// iOS closes the connection under a page that was in the background, so a failure is tried
// once more on a new one. The failed transaction has left nothing behind.
async function transact(mode, work) {
  try {
    return await attempt(mode, work);
  } catch {
    connection?.then((db) => db.close()).catch(() => {});
    connection = null;
  }
  try {
    return await attempt(mode, work);
  } catch (error) {
    throw error instanceof DOMException ? new StorageError(error) : error;
  }
}

export const read = (work) => transact("readonly", work);

/** Resolves only once everything that `work` did is on disk. */
export const write = (work) => transact("readwrite", work);

export async function change(db, name, key, changes) {
  const row = await db.get(name, key);
  if (row) {
    db.put(name, { ...row, ...changes });
  }
}
