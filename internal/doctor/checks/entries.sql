-- What can run a function in the role's query that the query does not name, each with SQL that names what it runs.
WITH RECURSIVE readable AS (
  SELECT oid, relkind FROM pg_class
  WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v') AND has_schema_privilege(relnamespace, 'USAGE') AND has_any_column_privilege(oid, 'SELECT')
), in_views (oid) AS (
  SELECT oid FROM readable WHERE relkind = 'v'
  UNION
  SELECT refobjid FROM in_views v JOIN pg_rewrite r ON ev_class = v.oid
  JOIN pg_depend ON (classid, objid, refclassid) = ('pg_rewrite'::regclass, r.oid, 'pg_class'::regclass)
), calls (name, function) AS (
  SELECT 'operator ' || oid::regoperator, oprcode::oid FROM pg_operator WHERE oid >= 16384 AND has_schema_privilege(oprnamespace, 'USAGE')
  UNION ALL
  SELECT format('cast from %s to %s', castsource::regtype, casttarget::regtype), castfunc FROM pg_cast WHERE oid >= 16384
  UNION ALL
  SELECT 'aggregate ' || p.oid::regprocedure, unnest(ARRAY[aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn])
  FROM pg_aggregate JOIN pg_proc p ON p.oid = aggfnoid
  WHERE p.oid >= 16384 AND has_schema_privilege(pronamespace, 'USAGE') AND has_function_privilege(p.oid, 'EXECUTE')
  UNION ALL
  SELECT format('operator family %I', opfname), amproc FROM pg_amproc p JOIN pg_opfamily f ON f.oid = amprocfamily WHERE p.oid >= 16384
)
SELECT 'view ' || oid::regclass, oid::regclass::text FROM in_views JOIN pg_class USING (oid) WHERE relkind = 'v'
UNION ALL
-- Under a view, the policies for the view's owner apply.
SELECT format('policy %I on %s', polname, polrelid::regclass), pg_get_expr(polqual, polrelid) FROM pg_policy
WHERE polcmd IN ('r', '*') AND polqual IS NOT NULL AND (
  polrelid IN (TABLE in_views) OR polrelid IN (SELECT oid FROM readable) AND (0 = ANY (polroles) OR polroles && ARRAY({acting})))
UNION ALL
SELECT 'domain ' || contypid::regtype, pg_get_expr(conbin, 0) FROM pg_constraint WHERE oid >= 16384 AND contypid <> 0 AND conbin IS NOT NULL
UNION ALL
SELECT name, format('%s.%I()', pronamespace::regnamespace, proname) FROM calls JOIN pg_proc p ON p.oid = function
