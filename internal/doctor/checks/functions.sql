-- Functions that the role can run and that may do more than their caller could. PostgreSQL's own have oids under 16384.
WITH acting AS MATERIALIZED ({acting}), runnable AS (
  SELECT p.oid, p.prosecdef, NOT l.lanpltrusted AS untrusted, e.extname,
         l.lanpltrusted AND coalesce(nullif(p.prosrc, ''), pg_get_functiondef(p.oid)) ~*
           '\m(execute|spi_\w+|dblink\w*|(query|cursor)_to_xml\w*|ts_stat|ts_rewrite|crosstab\d?|connectby|xpath_table)\M' AS dynamic,
         coalesce(p.proacl, acldefault('f', p.proowner)) AS acl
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
)
SELECT code, f.oid::regprocedure::text,
       coalesce((SELECT format('REVOKE EXECUTE ON ROUTINE %s FROM ', f.oid::regprocedure) ||
                        string_agg(DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ') || ';'
                 FROM aclexplode(acl) WHERE grantee = 0 OR grantee IN (SELECT oid FROM acting)), '')
FROM runnable f, LATERAL (VALUES ('security-definer-functions', prosecdef),
                                 ('untrusted-language-functions', untrusted AND extname IS NULL),
                                 ('dynamic-sql-functions', dynamic AND extname IS NULL)) AS risks (code, applies)
WHERE applies
UNION ALL
-- One extension can bring hundreds, so these are counted.
SELECT 'extension-functions', format('%I (%s)', extname, count(*)), ''
FROM runnable WHERE extname IS NOT NULL AND (untrusted OR dynamic) GROUP BY extname
