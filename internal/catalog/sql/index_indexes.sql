-- The columns of each index that holds for a whole table, and whether it has the first in the order of a plain text.
SELECT i.indrelid, i.indisprimary, i.indisunique,
       coalesce((SELECT true FROM pg_catalog.pg_attribute
                 WHERE attrelid = i.indrelid AND attnum = i.indkey[0] AND attcollation = i.indcollation[0] AND i.indoption[0] IN (0, 3)
                   AND i.indclass[0] = ANY (ARRAY(
                     SELECT o.oid FROM pg_catalog.pg_opclass o JOIN pg_catalog.pg_am m ON m.oid = o.opcmethod
                     WHERE m.amname = 'btree' AND o.opcname IN ('text_ops', 'varchar_ops')))), false),
       ARRAY(SELECT coalesce((SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = i.indrelid AND attnum = key), '')
             FROM (SELECT unnest((i.indkey::int2[])[:i.indnkeyatts - 1])) AS keys (key))
FROM pg_catalog.pg_index i
WHERE i.indrelid >= 16384 AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL AND (i.indisunique OR i.indcollation[0] <> 0)
