-- The names to suggest for an unknown function. PostgreSQL's own are offered only if they are meant for queries: not
-- those that change something, or stand behind an operator or a type.
SELECT DISTINCT p.proname, concat(CASE WHEN NOT pg_function_is_visible(p.oid) THEN quote_ident(n.nspname) || '.' END,
                                  CASE WHEN n.nspname = 'pg_catalog' THEN p.proname ELSE quote_ident(p.proname) END)
FROM pg_catalog.pg_proc p JOIN usable_schemas n ON n.oid = p.pronamespace
WHERE p.prokind <> 'p' AND has_function_privilege(p.oid, 'EXECUTE') AND p.prorettype <> 'trigger'::regtype
  AND NOT (p.proargtypes::oid[] || p.prorettype) && ARRAY['internal'::regtype, 'cstring'::regtype]::oid[]
  AND (NOT n.internal OR p.provolatile <> 'v' AND p.proname !~ 'send$|cmp$' AND p.oid NOT IN (SELECT oprcode FROM pg_catalog.pg_operator))
ORDER BY 2
