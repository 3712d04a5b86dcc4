-- The columns of the relations that names $1 may stand for, and of the rows that such functions return, each with its
-- base type. A function's have no relation. PostgreSQL's own objects have OIDs under 16384.
SELECT relation, attnum, n.nspname::text, named::text, attname,
       format_type((SELECT coalesce(nullif(t.typbasetype, 0), t.oid) FROM pg_catalog.pg_type t WHERE t.oid = atttypid), NULL)
FROM unnest((SELECT $1::name[])) AS named, LATERAL (
  SELECT c.oid, relnamespace, pg_table_is_visible(c.oid), attnum, attname::text, atttypid
  FROM (SELECT * FROM pg_catalog.pg_class WHERE relname = named AND relkind IN ('r', 'p', 'v', 'm', 'f') OFFSET 0) c,
       LATERAL (SELECT * FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped OFFSET 0) a
  UNION ALL
  SELECT 0, pronamespace, pg_function_is_visible(p.oid), 0::smallint, a.*
  FROM (SELECT * FROM pg_catalog.pg_proc WHERE proname = named AND oid >= 16384 OFFSET 0) p, LATERAL (
    SELECT attname::text, atttypid FROM pg_catalog.pg_attribute
    WHERE attrelid = (SELECT typrelid FROM pg_catalog.pg_type WHERE oid = prorettype) AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT name, type FROM unnest(proargnames, proallargtypes, proargmodes) AS argument (name, type, mode)
    WHERE mode IN ('o', 'b', 't') AND name <> '') a
  UNION ALL
  -- For pg_stats, also the names by which it knows the expressions of indexes.
  SELECT DISTINCT 0::oid, 'pg_catalog'::regnamespace::oid, true, 0::smallint, attname::text, atttypid
  FROM pg_catalog.pg_index JOIN pg_catalog.pg_attribute ON attrelid = indexrelid AND indkey[attnum - 1] = 0
  WHERE named = 'pg_stats' AND indexprs IS NOT NULL
  OFFSET 0) AS found (relation, namespace, is_visible, attnum, attname, atttypid),
  LATERAL (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = namespace OFFSET 0) n
WHERE is_visible OR n.nspname = ANY ($1)
