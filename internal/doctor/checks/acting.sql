-- The roles whose rights the role has: those that it inherits and, if it is the login, those that it can become. The
-- callers' roles ($1) are audited apart, and roles.sql reports superusers.
SELECT r.oid FROM pg_roles r
WHERE NOT rolsuper AND (
  pg_has_role(r.oid, 'USAGE') OR current_user = session_user AND pg_has_role(r.oid, 'MEMBER') AND NOT EXISTS (
    SELECT FROM pg_roles caller
    WHERE caller.rolname = ANY ($1::name[]) AND caller.rolname <> session_user AND pg_has_role(caller.oid, r.oid, 'MEMBER')))
