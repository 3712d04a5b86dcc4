-- The columns of the relations that names $1 may stand for, each with its base type.
SELECT c.oid, a.attnum, n.nspname::text, c.relname::text, a.attname::text,
       format_type((SELECT coalesce(nullif(t.typbasetype, 0), t.oid) FROM pg_catalog.pg_type t WHERE t.oid = a.atttypid), NULL)
FROM unnest((SELECT $1::name[])) AS named,
     LATERAL (SELECT * FROM pg_catalog.pg_class WHERE relname = named AND relkind IN ('r', 'p', 'v', 'm', 'f') OFFSET 0) c,
     LATERAL (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = c.relnamespace OFFSET 0) n,
     LATERAL (SELECT * FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped OFFSET 0) a
WHERE pg_table_is_visible(c.oid) OR n.nspname = ANY ($1)
