-- Every foreign key that the role can follow. $1 is empty.
WITH candidates AS NOT MATERIALIZED (SELECT * FROM pg_catalog.pg_constraint)
SELECT k.source, k.confrelid,
       ARRAY(SELECT coalesce((SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = key), '')
             FROM (SELECT unnest(k.conkey)) AS keys (key)),
       ARRAY(SELECT coalesce((SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = k.confrelid AND attnum = key), '')
             FROM (SELECT unnest(k.confkey)) AS keys (key))
FROM (:links) k
