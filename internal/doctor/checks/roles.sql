-- The role's attributes, and the roles that it inherits from or can become.
WITH me AS (
  SELECT * FROM pg_roles WHERE rolname = current_user
), reached AS (
  SELECT r.*, m.roleid, m.grantor
  FROM me JOIN pg_auth_members m ON m.member = me.oid JOIN pg_roles r ON pg_has_role(m.roleid, r.oid, 'MEMBER')
), memberships AS (
  SELECT CASE
           WHEN rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication THEN 'privileged-membership'
           WHEN rolbypassrls OR rolname ~ '^pg_(read_all_|monitor|stat_scan_tables)' THEN 'broad-read-membership'
           -- A predefined role that a later release adds counts as privileged.
           WHEN rolname ~ '^pg_' AND rolname NOT IN ('pg_database_owner', 'pg_use_reserved_connections') THEN 'privileged-membership'
         END AS code,
         quote_ident(rolname) AS name,
         format('REVOKE %s FROM %I%s;', roleid::regrole, current_user,
                (SELECT ' GRANTED BY ' || quote_ident(g.rolname) FROM pg_roles g WHERE g.oid = grantor)) AS command
  FROM reached
  -- A superuser is a member of every role, which is not worth listing.
  WHERE (oid = roleid OR roleid NOT IN (SELECT oid FROM pg_roles WHERE rolsuper))
    AND (rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication OR oid IN ({acting}))
    -- diagnose ($2) needs this one, and setup grants it on request.
    AND NOT (roleid = 'pg_read_all_stats'::regrole AND ($2::boolean OR EXISTS (
      SELECT FROM me WHERE shobj_description(me.oid, 'pg_authid') = $marker${marker}$marker$)))
)
SELECT 'superuser', quote_ident(rolname), '' FROM me WHERE rolsuper
UNION ALL
SELECT code, attribute, format('ALTER ROLE %I NO%s;', rolname, attribute)
FROM me, LATERAL (VALUES ('privileged-attribute', 'CREATEROLE', rolcreaterole),
                         ('privileged-attribute', 'CREATEDB', rolcreatedb),
                         ('privileged-attribute', 'REPLICATION', rolreplication),
                         ('bypasses-row-security', 'BYPASSRLS', rolbypassrls)) AS attributes (code, attribute, held)
WHERE held
UNION ALL
SELECT 'bypasses-row-security', format('its ownership of %s', c.oid::regclass), format('ALTER TABLE %s FORCE ROW LEVEL SECURITY;', c.oid::regclass)
FROM pg_class c WHERE relrowsecurity AND NOT relforcerowsecurity AND pg_has_role(relowner, 'USAGE')
UNION ALL
SELECT 'inherits-caller-roles', quote_ident(rolname),
       CASE WHEN current_setting('server_version_num')::int >= 160000 THEN format('GRANT %I TO %I WITH INHERIT FALSE;', rolname, session_user)
            ELSE format('ALTER ROLE %I NOINHERIT;', session_user) END
FROM pg_roles WHERE current_user = session_user AND rolname = ANY ($1) AND rolname <> session_user AND pg_has_role(oid, 'USAGE')
UNION ALL
SELECT 'cannot-monitor', 'pg_read_all_stats',
       CASE WHEN current_setting('server_version_num')::int >= 160000 THEN format('GRANT pg_read_all_stats TO %I WITH INHERIT TRUE;', rolname)
            WHEN rolinherit THEN format('GRANT pg_read_all_stats TO %I;', rolname)
            ELSE format('GRANT pg_read_all_stats TO %1$I; ALTER ROLE %1$I INHERIT;', rolname) END
-- Where callers have roles, the login runs no tool, and not every caller is meant to see other sessions.
FROM me WHERE $2 AND $1::name[] = '{}' AND NOT pg_has_role('pg_read_all_stats', 'USAGE')
UNION ALL
SELECT * FROM memberships WHERE code IS NOT NULL
