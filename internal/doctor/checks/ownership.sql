-- What the role, or a role that it can become, owns. An owner can alter, drop and grant whatever the grants say.
-- Large objects and temporary objects are left out, since any role may make them.
WITH owned AS MATERIALIZED (
  SELECT classid, objid FROM pg_shdepend
  WHERE deptype = 'o' AND refobjid IN ({acting})
    AND classid NOT IN ('pg_default_acl'::regclass, 'pg_largeobject'::regclass)
    AND dbid IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
)
SELECT 'owns-objects', o.type || ' ' || o.identity, ''
FROM owned, pg_identify_object(classid, objid, 0) o
WHERE o.identity IS NOT NULL AND coalesce(o.schema, '') !~ '^pg_temp'
