-- The user-defined types of the columns of tables $1, and the types that those are domains or arrays of.
WITH RECURSIVE wanted (oid) AS (
  SELECT atttypid FROM readable_columns WHERE attrelid = ANY ($1::oid[]) AND atttypid >= 10000
  UNION ALL
  SELECT (SELECT greatest(t.typbasetype, t.typelem) FROM pg_catalog.pg_type t WHERE t.oid = wanted.oid) FROM wanted WHERE oid >= 10000
)
SELECT t.oid, greatest(t.typbasetype, t.typelem),
       CASE WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod) ELSE '' END,
       t.typnotnull, coalesce(:left(t.typdefault, 16000), ''),
       ARRAY(SELECT e.enumlabel::text FROM pg_catalog.pg_enum e WHERE e.enumtypid = t.oid ORDER BY e.enumsortorder LIMIT 200),
       array_remove(ARRAY(SELECT :left(pg_get_constraintdef(k.oid, true), 16000) FROM pg_catalog.pg_constraint k
                          WHERE k.contypid = t.oid AND k.contype = 'c' ORDER BY k.conname LIMIT 200), NULL)
FROM pg_catalog.pg_type t
WHERE t.oid = ANY (ARRAY(SELECT oid FROM wanted WHERE oid >= 10000))
