-- The names to suggest for an unknown function. PostgreSQL's own are offered only if they are meant for queries: not
-- those that change something, or stand behind an operator or a type.
SELECT DISTINCT proname, sql
FROM (:callable) p
WHERE 'cstring'::regtype <> ALL (proargtypes::oid[] || prorettype)
  AND (NOT internal OR provolatile <> 'v' AND proname !~ 'send$|cmp$' AND p.oid NOT IN (SELECT oprcode FROM pg_catalog.pg_operator))
ORDER BY sql
