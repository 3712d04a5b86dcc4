-- The views among names $1, for Vet. With $2 they may be in any schema, as a function can have a search path of its own.
SELECT r.oid::text || ':' || r.xmin::text, c.relname::text, n.nspname::text, coalesce(pg_get_viewdef(c.oid), '')
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_rewrite r ON r.ev_class = c.oid AND r.rulename = '_RETURN'
WHERE c.relname = ANY ($1::name[]) AND c.oid >= 16384 AND ($2 OR pg_table_is_visible(c.oid) OR n.nspname = ANY ($1))
