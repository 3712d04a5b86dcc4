-- The primary keys and the unique and exclusion constraints of tables $1 and, if $2, their checks and usable indexes.
-- Those that involve a column which the role cannot read are left out. An index's definition starts at its method.
SELECT k.conrelid, k.conname AS name, false, false,
       CASE WHEN k.contype = 'p' THEN '' ELSE coalesce(:left(pg_get_constraintdef(k.oid, true), 16000), '') END,
       CASE WHEN k.contype = 'p' THEN ARRAY(
         SELECT (SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = key)
         FROM (SELECT unnest(k.conkey)) AS keys (key)) END
FROM pg_catalog.pg_constraint k
WHERE k.conrelid = ANY ($1::oid[]) AND (k.contype IN ('p', 'u', 'x') OR k.contype = 'c' AND $2)
  AND (has_table_privilege(k.conrelid, 'SELECT')
       OR k.conkey <@ ARRAY(SELECT attnum FROM readable_columns WHERE attrelid = k.conrelid))
UNION ALL
SELECT i.indrelid, (SELECT relname FROM pg_catalog.pg_class WHERE oid = i.indexrelid), true, i.indisunique,
       coalesce(:left(split_part(pg_get_indexdef(i.indexrelid),
                                (SELECT format('.%I USING ', relname) FROM pg_catalog.pg_class WHERE oid = i.indrelid), 2), 16000), ''),
       NULL
FROM pg_catalog.pg_index i
WHERE $2 AND i.indrelid = ANY ($1) AND i.indisvalid
  AND (has_table_privilege(i.indrelid, 'SELECT') OR array_remove(i.indkey::int2[] || ARRAY(
         SELECT d.refobjsubid::int2 FROM pg_catalog.pg_depend d
         WHERE d.classid = 'pg_catalog.pg_class'::regclass AND d.objid = i.indexrelid AND d.refobjid = i.indrelid), 0::int2)
       <@ ARRAY(SELECT attnum FROM readable_columns WHERE attrelid = i.indrelid))
ORDER BY name
