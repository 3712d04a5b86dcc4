SELECT n.nspname, quote_ident(n.nspname), n.internal, coalesce(counted.tables, 0),
       coalesce((SELECT :left(d.description, :max_text) FROM pg_catalog.pg_description d
                 WHERE d.objoid = n.oid AND d.classoid = 'pg_catalog.pg_namespace'::regclass), '')
FROM usable_schemas n
LEFT JOIN (SELECT relnamespace, count(*) AS tables FROM listed GROUP BY relnamespace) counted ON counted.relnamespace = n.oid
ORDER BY n.nspname
