-- The roles that callers may be given: those named in $1 and, if a claim names the role ($2), each that the login can become.
WITH becomable AS (
  SELECT rolname FROM pg_roles
  WHERE pg_has_role(oid, CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END)
)
SELECT name::text, name IN (TABLE becomable),
       concat(CASE WHEN name NOT IN (SELECT rolname FROM pg_roles) THEN format('CREATE ROLE %I; ', name) END,
              format('ALTER ROLE %2$I NOINHERIT; GRANT %1$I TO %2$I%3$s;', name, session_user,
                     CASE WHEN current_setting('server_version_num')::int >= 160000 THEN ' WITH SET TRUE' END))
FROM (SELECT unnest($1::name[])
      UNION SELECT rolname FROM becomable WHERE $2::boolean AND rolname <> session_user AND rolname !~ '^pg_') AS roles (name)
ORDER BY 1
