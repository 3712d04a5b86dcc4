-- The readable columns of tables $1. Here and in the other describe files, text is cut well beyond what a reply shows,
-- and a function gives NULL for an object that has just been dropped.
SELECT a.attrelid, a.atttypid, a.attname, format_type(a.atttypid, a.atttypmod), NOT a.attnotnull,
       CASE WHEN a.attgenerated = '' THEN coalesce(d.expression, '') ELSE '' END,
       CASE a.attidentity WHEN 'a' THEN 'always' WHEN 'd' THEN 'by default' ELSE '' END,
       CASE WHEN a.attgenerated = '' THEN ''
            ELSE coalesce(CASE WHEN has_table_privilege(a.attrelid, 'SELECT') THEN d.expression END, 'always') END,
       coalesce((SELECT :left(description, 16000) FROM pg_catalog.pg_description
                 WHERE objoid = a.attrelid AND classoid = 'pg_catalog.pg_class'::regclass AND objsubid = a.attnum), '')
FROM readable_columns a
LEFT JOIN LATERAL (
  SELECT :left(pg_get_expr(adbin, adrelid, true), 16000) AS expression
  FROM pg_catalog.pg_attrdef WHERE a.atthasdef AND adrelid = a.attrelid AND adnum = a.attnum OFFSET 0) d ON true
WHERE a.attrelid = ANY ($1::oid[])
ORDER BY a.attrelid, a.attnum
