-- The functions that calls $1 to $4 may resolve to and that are not plainly harmless, each with the reason. Reason 'body'
-- means that its source decides. The calls come as name, schema ('' for the search path, '*' for any), whether it is
-- bare, and whether it is listed as harmless. $5: the names that the operator allows.
SELECT p.*, p.oid::text || ':' || p.xmin::text AS version,
       CASE WHEN p.prokind = 'a' OR language IN ('sql', 'plpgsql') THEN 'body'
            WHEN p.prosrc = 'pg_current_xact_id' THEN 'xid'
            WHEN p.prosrc ~ '^(table|schema|database)_to_xml' THEN 'tables'
            WHEN p.provolatile <> 'v' OR p.prosrc ~ '^(query_to_xml|cursor_to_xml|ts_stat|tsquery_rewrite)' THEN 'sql'
            ELSE 'volatile' END AS reason
FROM pg_catalog.pg_proc p, LATERAL (SELECT (SELECT l.lanname FROM pg_catalog.pg_language l WHERE l.oid = p.prolang)) AS l (language)
-- The subquery hides $1 from the planner, which then settles on one plan.
WHERE p.proname = ANY ((SELECT $1::name[])::name[])
  -- PostgreSQL's own objects have OIDs under 16384.
  AND (p.oid >= 16384 OR p.provolatile = 'v' OR p.prosrc = 'pg_current_xact_id' OR strpos(p.prosrc, '_to_xml') > 0)
  AND CASE WHEN language IN ('sql', 'plpgsql') THEN p.oid >= 16384
           WHEN p.prokind = 'a' THEN p.oid >= 16384 AND NOT EXISTS (
             SELECT FROM pg_catalog.pg_depend d WHERE (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e') OFFSET 0)
           ELSE p.provolatile = 'v' OR p.prosrc ~ ('^((query|cursor|table|schema|database)_to_xml.*|ts_stat[12]|tsquery_rewrite_query|'
                  'crosstab(_hash)?|connectby_text(_serial)?|xpath_table|pg_current_xact_id)$') END
  AND (
    SELECT true
    FROM unnest($1::name[], $2::name[], $3::boolean[], $4::boolean[]) AS called (name, schema, bare, listed),
         (SELECT n.nspname FROM pg_catalog.pg_namespace n WHERE n.oid = p.pronamespace) AS home (schema)
    WHERE called.name = p.proname
      AND (called.schema IN (home.schema, '*') OR called.schema = '' AND home.schema = ANY (pg_catalog.current_schemas(true)))
      AND (NOT called.bare OR 1 BETWEEN p.pronargs - p.pronargdefaults AND p.pronargs)
      AND NOT (called.listed AND (home.schema = 'pg_catalog' OR EXISTS (
        SELECT FROM pg_catalog.pg_depend d WHERE (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e'))))
      AND NOT ARRAY[p.proname::text, home.schema::text || '.' || p.proname::text] && $5::text[]
    LIMIT 1)
