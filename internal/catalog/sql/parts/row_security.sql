-- A subquery: the RowSecurity of relation c. A view reads its tables as its owner, unless it is a security invoker.
WITH RECURSIVE me AS (SELECT oid FROM pg_catalog.pg_roles WHERE rolname = current_user),
reached (oid, reader) AS (
  SELECT c.oid, me.oid FROM me
  UNION
  SELECT below.* FROM reached, me, LATERAL (
    SELECT d.refobjid, CASE WHEN EXISTS (
      SELECT FROM pg_options_to_table(v.reloptions)
      WHERE CASE option_name WHEN 'security_invoker' THEN option_value::boolean END) THEN me.oid ELSE v.relowner END
    FROM pg_catalog.pg_class v
    JOIN pg_catalog.pg_rewrite r ON r.ev_class = v.oid,
    LATERAL (SELECT * FROM pg_catalog.pg_depend WHERE classid = r.tableoid AND objid = r.oid OFFSET 0) d
    WHERE v.oid = reached.oid AND v.relkind = 'v' AND d.refclassid = v.tableoid AND d.refobjid <> v.oid OFFSET 0) below
)
SELECT max((
  SELECT (
    SELECT CASE WHEN count(*) FILTER (WHERE p.polpermissive) = 0 AND t.oid = c.oid THEN 2
                WHEN bool_and(p.polpermissive) AND bool_or(
                  CASE WHEN starts_with(p.polqual::text, '{CONST') THEN pg_get_expr(p.polqual, 0) = 'true' END) THEN 0
                ELSE 1 END
    FROM pg_catalog.pg_policy p
    WHERE p.polrelid = t.oid AND p.polcmd IN ('r', '*') AND p.polqual IS NOT NULL AND EXISTS (
      SELECT FROM unnest(p.polroles) role WHERE CASE role WHEN 0 THEN true ELSE pg_has_role(reader, role, 'USAGE') END))
  FROM pg_catalog.pg_class t, pg_catalog.pg_roles r
  WHERE t.oid = reached.oid AND t.relrowsecurity AND r.oid = reader AND NOT r.rolsuper AND NOT r.rolbypassrls
    AND (t.relforcerowsecurity OR NOT pg_has_role(reader, t.relowner, 'USAGE'))))
FROM reached
