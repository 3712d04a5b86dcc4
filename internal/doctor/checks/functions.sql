-- The functions that the role can run, other than PostgreSQL's own, which have oids under 16384.
WITH acting AS MATERIALIZED ({acting})
SELECT p.oid::regprocedure::text, coalesce(quote_ident(e.extname), ''), p.prosecdef, NOT l.lanpltrusted,
       CASE WHEN NOT l.lanpltrusted THEN '' WHEN p.prosrc = '' THEN pg_get_functiondef(p.oid) ELSE p.prosrc END,
       coalesce((SELECT format('REVOKE EXECUTE ON ROUTINE %s FROM ', p.oid::regprocedure) ||
                        string_agg(DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ') || ';'
                 FROM aclexplode(coalesce(p.proacl, acldefault('f', p.proowner))) WHERE grantee = 0 OR grantee IN (TABLE acting)), '')
FROM pg_proc p
JOIN pg_language l ON l.oid = p.prolang
LEFT JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = ('pg_proc'::regclass, p.oid, 'e')
LEFT JOIN pg_extension e ON e.oid = d.refobjid
WHERE p.oid >= 16384
  -- Aggregates and the constructors of a range type have no code of their own.
  AND p.prokind <> 'a'
  AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_proc'::regclass, p.oid, 'i'))
  -- A query cannot call these.
  AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype) AND 'internal'::regtype <> ALL (p.proargtypes)
  AND EXISTS (SELECT FROM acting r WHERE has_function_privilege(r.oid, p.oid, 'EXECUTE')
                                     AND has_schema_privilege(r.oid, p.pronamespace, 'USAGE'))
