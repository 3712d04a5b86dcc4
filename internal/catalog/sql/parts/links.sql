-- A subquery: the foreign keys among the pg_constraint rows in "candidates" whose columns the role can read at both
-- ends. A key declared on a partition belongs to the root, unless the partition is itself one of tables $1.
SELECT *
FROM (
  SELECT DISTINCT ON (source, confrelid, confkey, column_numbers, column_names) *
  FROM (
    SELECT k.oid, k.conrelid, k.confrelid, k.conkey, k.confkey,
           CASE WHEN root IS NULL OR k.conrelid = ANY ($1::oid[]) THEN k.conrelid
                ELSE coalesce((SELECT oid FROM readable WHERE oid = root), k.conrelid) END AS source,
           CASE WHEN root IS NULL THEN k.conkey END AS column_numbers,
           -- Partitions may number their columns differently.
           CASE WHEN root IS NOT NULL THEN ARRAY(
             SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = ANY (k.conkey)
             ORDER BY array_position(k.conkey, attnum)) END AS column_names
    FROM (
      SELECT *, pg_partition_root(k.conrelid)::oid AS root
      FROM candidates k
      -- PostgreSQL copies a key to each partition at either end.
      WHERE k.contype = 'f' AND (k.conparentid = 0 OR k.conrelid = ANY ($1)
            AND k.confrelid = (SELECT confrelid FROM pg_catalog.pg_constraint WHERE oid = k.conparentid))
      OFFSET 0) k) k
  ORDER BY source, confrelid, confkey, column_numbers, column_names, oid
  OFFSET 0) k
WHERE (k.source = ANY ($1) OR (SELECT true FROM readable WHERE oid = k.source))
  AND (k.confrelid = ANY ($1) OR (SELECT true FROM readable WHERE oid = k.confrelid))
  AND (has_table_privilege(k.source, 'SELECT') AND has_table_privilege(k.confrelid, 'SELECT') OR (
    SELECT bool_and(has_column_privilege(k.source, attname::text, 'SELECT')
                    AND has_column_privilege(k.confrelid, k.confkey[array_position(k.conkey, attnum)], 'SELECT'))
    FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = ANY (k.conkey)))
