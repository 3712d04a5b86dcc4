WITH indexes AS NOT MATERIALIZED (
  SELECT i.*, c.name, c.relkind, c.relispartition, c.relpages * current_setting('block_size')::bigint AS bytes,
         (SELECT name FROM relations WHERE oid = i.indrelid) AS table_name,
         (SELECT conname FROM pg_constraint WHERE conrelid = i.indrelid AND conindid = i.indexrelid AND contype <> 'f') AS conname,
         -- PostgreSQL cannot create or drop a partitioned index concurrently.
         format('DROP INDEX %s%s;', CASE c.relkind WHEN 'i' THEN 'CONCURRENTLY ' END, c.name) AS drop_sql
  FROM pg_index i, LATERAL (
    SELECT name, relkind, relispartition, relpages, relpersistence, relnamespace FROM relations WHERE oid = i.indexrelid OFFSET 0
  ) AS c
  WHERE i.indexrelid >= 16384 AND c.relpersistence <> 't' AND c.relnamespace <> 'pg_toast'::regnamespace
    AND ((SELECT monitor FROM context) OR (SELECT visible FROM relations WHERE oid = i.indrelid))
),
-- Of equal indexes, the one that most depends on is kept. Expression trees hold their place in the statement's text.
copies AS (
  SELECT i.*, first_value(i.name) OVER (
    PARTITION BY indrelid, indnkeyatts, indkey::text, indclass::text, indcollation::text, indoption::text,
                 regexp_replace(concat(indexprs, ';', indpred), ' :(location|list_start|list_end) -?\d+', '', 'g')
    ORDER BY indisprimary DESC, indisunique DESC, to_json(i) ->> 'indnullsnotdistinct' DESC, indisreplident DESC,
             conname IS NULL, relispartition DESC, indexrelid) AS kept
  FROM indexes i
  WHERE indisvalid AND NOT indisexclusion
    AND indrelid = ANY (ARRAY(SELECT indrelid FROM pg_index WHERE indexrelid >= 16384 GROUP BY indrelid, indkey::text HAVING count(*) > 1))
),
unscanned AS NOT MATERIALIZED (
  SELECT name, table_name, bytes, drop_sql
  FROM indexes
  WHERE relkind = 'i' AND indisvalid AND NOT indisunique AND NOT indisexclusion AND NOT relispartition
    AND pg_stat_get_numscans(indexrelid) = 0
),
-- Counters that were never reset are at least as old as the oldest ANALYZE that they remember.
counters AS (
  SELECT days, days >= 7 AND NOT (SELECT standby FROM context) AND current_setting('track_counts')::bool AS trusted
  FROM (SELECT coalesce(extract(day FROM now() - coalesce(
    pg_stat_get_db_stat_reset_time((SELECT database FROM context)),
    (SELECT min(least(pg_stat_get_last_analyze_time(oid), pg_stat_get_last_autoanalyze_time(oid))) FROM pg_class WHERE relkind = 'r')
  )), 0) AS days OFFSET 0) AS age
),
-- Partitions are judged one by one, and reported as their root.
bare_keys AS (
  SELECT t.name, t.relkind, k.columns, sum(k.estimated_rows) AS estimated_rows
  FROM (
    SELECT DISTINCT t.oid, coalesce(pg_partition_root(t.oid), t.oid) AS root, t.estimated_rows,
           (SELECT string_agg(quote_ident(attname), ', ' ORDER BY array_position(k.conkey, attnum))
            FROM pg_attribute WHERE attrelid = k.conrelid AND attnum = ANY (k.conkey)) AS columns
    FROM pg_constraint k, LATERAL (SELECT oid, relispartition, estimated_rows FROM tables WHERE oid = k.conrelid AND relkind = 'r' OFFSET 0) AS t
    WHERE k.contype = 'f' AND ($2 OR t.relispartition OR t.estimated_rows >= 1000) AND NOT EXISTS (
      SELECT FROM pg_index i, LATERAL (SELECT (i.indkey::int2[])[0:i.indnkeyatts - 1] AS keys) AS key
      WHERE i.indrelid = k.conrelid AND i.indisvalid
        AND (keys[1:cardinality(k.conkey)] @> k.conkey OR i.indisunique AND keys <@ k.conkey)
        -- The only partial index that serves a key is one WHERE ... IS NOT NULL.
        AND (i.indpred IS NULL OR i.indpred::text LIKE '{NULLTEST %:nulltesttype 1 %')
      OFFSET 0)
  ) AS k, LATERAL (SELECT name, relkind FROM tables WHERE oid = k.root OFFSET 0) AS t
  GROUP BY t.name, t.relkind, k.columns
),
scanned AS (
  SELECT name, estimated_rows, pg_stat_get_numscans(oid) AS scans, pg_stat_get_tuples_returned(oid) AS rows_read,
         (SELECT coalesce(sum(pg_stat_get_numscans(indexrelid)), 0) FROM pg_index WHERE indrelid = t.oid) AS index_scans
  FROM tables t
  WHERE estimated_rows >= 10000 AND pg_stat_get_numscans(oid) >= 10 AND pg_stat_get_tuples_returned(oid) >= 10 * estimated_rows
)
SELECT 'warning', 'index-invalid', bytes, name, json_build_object('table', table_name), NULL::text,
       CASE WHEN relkind = 'I' THEN format('SELECT * FROM pg_partition_tree(%L);', name)
            WHEN name ~ '_cc(new|old)\d*"?$' THEN drop_sql
            ELSE format('REINDEX INDEX CONCURRENTLY %s;', name) END
FROM indexes
-- One that is being built is not valid yet.
WHERE NOT indisvalid AND indrelid NOT IN (
  SELECT relation FROM pg_locks JOIN pg_stat_progress_create_index USING (pid) WHERE mode = 'ShareUpdateExclusiveLock' AND relation > 0)
UNION ALL
SELECT 'notice', 'index-duplicate', bytes, name,
       json_build_object('table', table_name, 'same_as', kept, 'size', pg_size_pretty(nullif(bytes, 0))), NULL,
       CASE WHEN conname IS NULL THEN drop_sql ELSE format('ALTER TABLE %s DROP CONSTRAINT %I;', table_name, conname) END
FROM copies WHERE name <> kept AND NOT relispartition
UNION ALL
SELECT CASE WHEN trusted THEN 'notice' ELSE 'detail' END, CASE WHEN trusted THEN 'index-unused' ELSE 'indexes_not_scanned_yet' END,
       bytes, name, json_build_object('table', table_name, 'size', pg_size_pretty(bytes), 'days_counted', days), NULL, drop_sql
FROM unscanned, counters WHERE trusted OR $2
UNION ALL
SELECT 'unchecked', CASE WHEN (SELECT standby FROM context) THEN 'unused-on-standby' ELSE 'statistics-young' END, count(*), NULL, NULL, NULL, NULL
FROM unscanned, counters WHERE NOT trusted HAVING count(*) > 0
UNION ALL
SELECT CASE WHEN estimated_rows < 1000 THEN 'detail' WHEN estimated_rows < 100000 THEN 'notice' ELSE 'warning' END,
       CASE WHEN estimated_rows < 1000 THEN 'unindexed_foreign_keys_of_small_tables' ELSE 'foreign-key-unindexed' END,
       estimated_rows, format('%s (%s)', name, columns), json_build_object('estimated_rows', estimated_rows), NULL,
       format('CREATE INDEX %sON %s (%s);', CASE relkind WHEN 'r' THEN 'CONCURRENTLY ' END, name, columns)
FROM bare_keys
UNION ALL
SELECT CASE WHEN estimated_rows < 100000 THEN 'notice' ELSE 'warning' END, 'table-scanned', rows_read, name,
       json_build_object('estimated_rows', estimated_rows, 'sequential_scans', scans, 'rows_read', rows_read, 'index_scans', index_scans),
       NULL, format('CREATE INDEX CONCURRENTLY ON %s (/* the columns that its queries filter on */);', name)
FROM scanned WHERE scans > index_scans
UNION ALL
TABLE closed_tables
UNION ALL
TABLE uncounted
