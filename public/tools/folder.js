// Lists the files that were dropped, those inside folders too.

/** @param {FileSystemDirectoryEntry} folder */
async function entriesOf(folder) {
  const reader = folder.createReader();
  /** @type {FileSystemEntry[]} */
  const all = [];
  // Each call gives at most a hundred.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (more.length === 0) return all.sort((a, b) => a.name.localeCompare(b.name));
    all.push(...more.filter((entry) => !entry.name.startsWith(".")));
  }
}

/**
 * A file from a folder is named by its path.
 * @param {(FileSystemEntry | File | null)[]} dropped
 * @returns {Promise<File[]>}
 */
export async function filesIn(dropped) {
  const files = [];
  for (const entry of dropped) {
    if (entry instanceof File) {
      files.push(entry);
    } else if (entry?.isDirectory) {
      const folder = /** @type {FileSystemDirectoryEntry} */ (entry);
      files.push(...(await filesIn(await entriesOf(folder))));
    } else if (entry) {
      const inner = /** @type {FileSystemFileEntry} */ (entry);
      /** @type {File} */
      const file = await new Promise((resolve, reject) => inner.file(resolve, reject));
      files.push(new File([file], entry.fullPath.slice(1)));
    }
  }
  return files;
}
