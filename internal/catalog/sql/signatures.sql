-- The functions named in $1 that SQL can call and this role may, those on the search path first.
SELECT p.proname, n.nspname, pg_function_is_visible(p.oid),
       concat(CASE WHEN NOT pg_function_is_visible(p.oid) THEN quote_ident(n.nspname) || '.' END,
              CASE WHEN n.nspname = 'pg_catalog' THEN p.proname ELSE quote_ident(p.proname) END,
              '(', left(pg_get_function_arguments(p.oid), 1000), ')')
FROM pg_catalog.pg_proc p JOIN usable_schemas n ON n.oid = p.pronamespace
WHERE p.proname = ANY ($1::name[]) AND p.prokind <> 'p' AND has_function_privilege(p.oid, 'EXECUTE')
  AND 'internal'::regtype <> ALL (p.proargtypes::oid[])
ORDER BY 3 DESC, p.pronargs, 4
