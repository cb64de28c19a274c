// Reads a list page by page until it has `wanted` rows, since the hub gives only so many at a time.

const PAGE = 100;

/**
 * @template {string} K
 * @template {Record<K, unknown[]> & {next_cursor?: string | null}} T
 * @param {K} rows The reply's field that has them.
 * @param {number} wanted @param {(paging: Fields) => Promise<T>} read
 */
export async function readRows(rows, wanted, read) {
  const all = await read({ limit: Math.min(wanted, PAGE) });
  while (all.next_cursor && all[rows].length < wanted) {
    const page = await read({ limit: Math.min(wanted - all[rows].length, PAGE), cursor: all.next_cursor });
    all[rows].push(...page[rows]);
    all.next_cursor = page.next_cursor;
  }
  return all;
}
