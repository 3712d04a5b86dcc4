-- The functions that the role may call whose names are one of $1, which is in lower case, in any letter case.
SELECT p.oid, n.nspname, p.proname, pg_function_is_visible(p.oid) IS TRUE,
       concat(CASE WHEN NOT pg_function_is_visible(p.oid) THEN quote_ident(n.nspname) || '.' END, quote_ident(p.proname)),
       CASE p.prokind WHEN 'a' THEN 'aggregate' WHEN 'w' THEN 'window' ELSE '' END,
       coalesce(left(pg_get_function_arguments(p.oid), 16000), ''), coalesce(left(pg_get_function_result(p.oid), 16000), ''),
       coalesce((SELECT left(description, 16000) FROM pg_catalog.pg_description
                 WHERE objoid = p.oid AND classoid = p.tableoid AND objsubid = 0), '')
FROM pg_catalog.pg_proc p JOIN usable_schemas n ON n.oid = p.pronamespace
WHERE (lower(p.proname) = ANY ($1::text[]) OR p.proname ~ '[^ -~]') AND p.prokind <> 'p' AND has_function_privilege(p.oid, 'EXECUTE')
  AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
  AND 'internal'::regtype <> ALL (p.proargtypes::oid[] || p.prorettype)
ORDER BY n.nspname, p.proname, p.pronargs, p.oid
