-- The readable relations named exactly as one of $1. The last four fields are read only for relations $2.
SELECT c.oid, c.nspname, c.relname, c.oid::regclass::text, format('%I.%I', c.nspname, c.relname),
       pg_table_is_visible(c.oid) IS TRUE, c.kind,
       CASE WHEN c.relispartition THEN coalesce(pg_partition_root(c.oid)::oid, 0) ELSE 0 END,
       c.oid = ANY ($2::oid[]) AND c.relkind = 'r' AND NOT c.relrowsecurity AND NOT c.relhassubclass
         AND NOT EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid OFFSET 0),
       a.builtin IS TRUE, a.count,
       coalesce(CASE WHEN c.oid = ANY ($2) THEN c.comment END, '')
FROM readable c, LATERAL (
  SELECT bool_and(atttypid < 10000) AS builtin, count(*) FROM readable_columns WHERE c.oid = ANY ($2) AND attrelid = c.oid) a
WHERE c.relname = ANY ($1::name[])
ORDER BY c.nspname, c.relname
