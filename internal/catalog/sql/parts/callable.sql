-- A subquery: the functions that the role may call, each with the shortest way to write its name.
SELECT p.*, p.tableoid AS catalog, n.nspname, n.internal, pg_function_is_visible(p.oid) IS TRUE AS visible,
       concat(CASE WHEN NOT pg_function_is_visible(p.oid) THEN quote_ident(n.nspname) || '.' END,
              CASE WHEN n.nspname = 'pg_catalog' THEN p.proname ELSE quote_ident(p.proname) END) AS sql,
       coalesce((SELECT :left(description, :max_text) FROM pg_catalog.pg_description
                 WHERE objoid = p.oid AND classoid = p.tableoid AND objsubid = 0), '') AS comment
FROM pg_catalog.pg_proc p JOIN usable_schemas n ON n.oid = p.pronamespace
WHERE p.prokind <> 'p' AND has_function_privilege(p.oid, 'EXECUTE')
  AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype) AND 'internal'::regtype <> ALL (p.proargtypes::oid[] || p.prorettype)
