-- The names to suggest for an unknown table $1, those on the search path first. Partitions and the system's tables are
-- offered only to a caller who seems to be after one.
SELECT c.relname, c.oid::regclass::text
FROM readable c
WHERE c.relname = $1::text
   OR (c.nspname NOT IN ('pg_catalog', 'information_schema') OR starts_with($1, 'pg_')) AND (NOT c.relispartition OR $1 ~ '\d')
ORDER BY NOT pg_table_is_visible(c.oid), c.nspname, c.relname
