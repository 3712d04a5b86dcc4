-- Every foreign key, with its columns in key order. One that is declared on a partition belongs to a readable root.
SELECT DISTINCT
       coalesce((SELECT oid FROM readable WHERE k.root IS NOT NULL AND oid = k.root), k.conrelid), k.confrelid,
       ARRAY(SELECT coalesce((SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = key), '')
             FROM (SELECT unnest(k.conkey)) AS keys (key)),
       ARRAY(SELECT coalesce((SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = k.confrelid AND attnum = key), '')
             FROM (SELECT unnest(k.confkey)) AS keys (key))
FROM (SELECT conrelid, confrelid, conkey, confkey, pg_partition_root(conrelid)::oid AS root
      -- PostgreSQL copies a key to each partition at either end.
      FROM pg_catalog.pg_constraint WHERE contype = 'f' AND conparentid = 0 OFFSET 0) k
ORDER BY 1, 2, 3
