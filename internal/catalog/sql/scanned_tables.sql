-- For each table $2 of schema $1 that a plan scans: its readable name, which for a partition is its root's, and the keys
-- of the indexes that hold no closed column.
SELECT scanned.schema, scanned.name, c.oid::regclass::text, ARRAY(
  SELECT DISTINCT concat(nullif(am.amname, 'btree') || ' ', '(', (
           SELECT string_agg(:left(pg_get_indexdef(i.indexrelid, key, true), 1000), ', ' ORDER BY key)
           FROM generate_series(1, i.indnkeyatts) key), ')', CASE WHEN i.indpred IS NOT NULL THEN ' partial' END)
  FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class x ON x.oid = i.indexrelid JOIN pg_catalog.pg_am am ON am.oid = x.relam
  WHERE i.indrelid = t.oid AND i.indisvalid AND NOT EXISTS (
    SELECT FROM pg_catalog.pg_attribute a
    WHERE a.attrelid = t.oid AND NOT EXISTS (SELECT FROM readable_columns r WHERE r.attrelid = c.oid AND r.attname = a.attname)
      AND (a.attnum = ANY (i.indkey) OR EXISTS (
        SELECT FROM pg_catalog.pg_depend d WHERE d.classid = x.tableoid AND d.objid = x.oid AND d.refobjid = t.oid AND d.refobjsubid = a.attnum)))
  ORDER BY 1)
FROM ROWS FROM (unnest($1::text[]), unnest($2::text[])) scanned (schema, name), LATERAL (
  SELECT t.oid FROM pg_catalog.pg_class t JOIN pg_catalog.pg_namespace n ON n.oid = t.relnamespace
  WHERE t.relname = scanned.name::name AND n.nspname = scanned.schema::name OFFSET 0) t, LATERAL (
  SELECT oid FROM readable WHERE oid = ANY (ARRAY[pg_partition_root(t.oid), t.oid]) ORDER BY oid = t.oid LIMIT 1) c
