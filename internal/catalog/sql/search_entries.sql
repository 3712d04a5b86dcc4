-- Those of tables $1 and functions $2 that the role can use now. A table has its readable columns, and a function its signature.
SELECT c.oid, c.nspname, c.relname::text, c.kind, coalesce(c.comment, ''), (:estimate), '',
       (SELECT json_agg(json_build_object('name', attname, 'sql', quote_ident(attname), 'type', format_type(atttypid, atttypmod), 'comment',
          (SELECT :left(description, 1000) FROM pg_catalog.pg_description
           WHERE objoid = attrelid AND classoid = 'pg_catalog.pg_class'::regclass AND objsubid = attnum)) ORDER BY attnum)
        FROM readable_columns WHERE attrelid = c.oid)
FROM readable c
WHERE c.oid = ANY ($1::oid[]) AND c.nspname IS NOT NULL
UNION ALL
SELECT oid, nspname, proname::text, 'function', comment, NULL,
       :left(format('(%s) returns %s', pg_get_function_arguments(oid), pg_get_function_result(oid)), :max_text), NULL
FROM (:callable) p
WHERE oid = ANY ($2::oid[])
