-- The foreign keys out of tables $1, and up to $2 into each of them. Columns are in key order.
WITH RECURSIVE family (oid) AS (
  SELECT unnest($1::oid[])
  UNION ALL
  SELECT child.inhrelid FROM family, LATERAL (SELECT inhrelid FROM pg_catalog.pg_inherits WHERE inhparent = family.oid OFFSET 0) child
),
candidates AS NOT MATERIALIZED (
  SELECT oid, contype, conparentid, conrelid, confrelid, conkey, confkey FROM pg_catalog.pg_constraint
  WHERE conrelid = ANY (ARRAY(SELECT oid FROM family))
  UNION ALL
  -- No index leads from a table to the keys that reference it, but each such key depends on its columns.
  SELECT oid, contype, conparentid, conrelid, confrelid, conkey, confkey FROM pg_catalog.pg_constraint
  WHERE oid = ANY (ARRAY(
    SELECT objid FROM pg_catalog.pg_depend
    WHERE $2::bigint > 0 AND refclassid = 'pg_catalog.pg_class'::regclass AND refobjid = ANY ($1) AND refobjsubid > 0
      AND classid = 'pg_catalog.pg_constraint'::regclass AND deptype = 'n'))
)
SELECT k.source, k.confrelid, k.source::regclass::text, k.confrelid::regclass::text,
       ARRAY(SELECT (SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = key)
             FROM (SELECT unnest(k.conkey)) AS keys (key)),
       ARRAY(SELECT (SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = k.confrelid AND attnum = key)
             FROM (SELECT unnest(k.confkey)) AS keys (key))
FROM (SELECT *, row_number() OVER (PARTITION BY confrelid ORDER BY oid) AS place FROM (:links) k) k
WHERE k.place <= $2 OR k.source = ANY ($1)
