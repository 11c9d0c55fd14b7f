/**
 * The settings that have been changed in one dialog. They are drawn over the server's record unless it refuses them,
 * since a reply to an earlier request would untick a box that has just been ticked.
 *
 * @param {(changes: object) => Promise<unknown>} save
 */
export function choices(save) {
  const made = new Set();
  return {
    chosen: (record) => Object.assign({}, record, ...made),
    configure(changes) {
      made.add(changes);
      return save(changes).catch((error) => {
        made.delete(changes);
        throw error;
      });
    },
  };
}
