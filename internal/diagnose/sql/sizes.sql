-- relpages is as of the last VACUUM or ANALYZE, and is 0 before the first. ANALYZE skips TOAST, so until a VACUUM its
-- pages are reckoned from its chunks, four to a page.
WITH parts AS (
  SELECT coalesce(pg_partition_root(oid), oid) AS root, estimated_rows,
         relpages > 0 OR estimated_rows = 0 AND reltuples = 0 AS measured,
         relpages * greatest(1, estimated_rows / nullif(reltuples, 0))::numeric AS heap,
         coalesce((SELECT greatest(relpages, pg_stat_get_live_tuples(oid) / 4) FROM pg_class WHERE oid = t.reltoastrelid), 0) AS toast,
         (SELECT coalesce(sum((SELECT relpages FROM pg_class WHERE oid = indexrelid)), 0) FROM pg_index WHERE indrelid = t.oid) AS indexes
  FROM tables t WHERE relkind <> 'p'
),
sizes AS (
  SELECT (SELECT name FROM tables WHERE oid = root) AS name, sum(estimated_rows) AS estimated_rows, bool_and(measured) AS measured,
         round(sum(heap + toast)) * current_setting('block_size')::int AS table_bytes,
         sum(indexes) * current_setting('block_size')::int AS index_bytes
  FROM parts GROUP BY root
)
SELECT 'detail', 'database', 0, current_database()::text,
       json_build_object('size', pg_size_pretty(pg_database_size((SELECT database FROM context)))), NULL::text, NULL::text
UNION ALL
-- No row takes less than 32 bytes, which gives a table that was never measured its place.
SELECT 'detail', 'estimated_table_sizes', greatest(table_bytes + index_bytes, 32 * estimated_rows), name,
       json_build_object('total', CASE WHEN measured THEN pg_size_pretty(table_bytes + index_bytes) END,
                         'table', CASE WHEN measured THEN pg_size_pretty(table_bytes) END,
                         'indexes', CASE WHEN measured THEN pg_size_pretty(index_bytes) END,
                         'rows', CASE WHEN measured OR estimated_rows > 0 THEN estimated_rows END), NULL, NULL
FROM sizes WHERE name IS NOT NULL
UNION ALL
SELECT 'unchecked', 'sizes-unknown', count(*), NULL, NULL, NULL, NULL FROM sizes WHERE NOT measured HAVING count(*) > 0
UNION ALL
TABLE closed_tables
