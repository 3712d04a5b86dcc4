-- The readable relations named in $1, with their readable columns. Unless $2 is null, only those on the search path or
-- in a schema that it names. It takes no lock.
SELECT c.oid, c.nspname, c.relname, c.oid::regclass::text, format('%I.%I', c.nspname, c.relname), pg_table_is_visible(c.oid),
       getdatabaseencoding()::text, NOT has_table_privilege(c.oid, 'SELECT') AND EXISTS (
         SELECT FROM pg_catalog.pg_attribute a
         WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped AND NOT has_column_privilege(c.oid, a.attnum, 'SELECT')),
       coalesce(CASE WHEN c.relkind = 'v' OR c.relrowsecurity THEN (:row_security) END, 0),
       (SELECT json_agg(a) FROM (
          SELECT a.attname AS name, quote_ident(a.attname) AS quoted, a.atttypid::bigint AS typeoid, format_type(a.atttypid, NULL) AS type,
                 t.typcategory AS category, t.typoutput::text AS output, t.typlen > 0 AS fixedlength,
                 (SELECT e.typcategory FROM pg_catalog.pg_type e WHERE e.oid = t.typelem) AS elementcategory,
                 ARRAY(SELECT f.attname FROM pg_catalog.pg_attribute f WHERE f.attnum > 0 AND f.attrelid = coalesce(
                   (SELECT e.typrelid FROM pg_catalog.pg_type e WHERE e.oid = t.typelem), t.typrelid)) AS fields,
                 c.relhasindex AND EXISTS (
                   SELECT FROM pg_catalog.pg_index i WHERE i.indrelid = c.oid AND i.indkey[0] = a.attnum OFFSET 0) AS indexed
          FROM readable_columns a, LATERAL (SELECT * FROM pg_catalog.pg_type WHERE oid = a.atttypid OFFSET 0) t
          WHERE a.attrelid = c.oid ORDER BY a.attnum) a)
FROM readable c
WHERE c.relname = ANY ($1::name[]) AND ($2::name[] IS NULL OR c.nspname = ANY ($2) OR pg_table_is_visible(c.oid))
ORDER BY c.nspname, c.relname
