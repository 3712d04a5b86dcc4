-- Takes away the rights of a role that readonly-setup.sql made, and drops it. It runs in that script's transaction settings.
DO $remove$
DECLARE
  variables     CONSTANT jsonb := current_setting('pgreadonly.variables');
  role_name     CONSTANT text := variables->>'role';
  role_id       CONSTANT oid := (SELECT oid FROM pg_roles WHERE rolname::text = role_name);
  this_database CONSTANT oid := (SELECT oid FROM pg_database WHERE datname = current_database());
  elsewhere     CONSTANT text := (
    SELECT string_agg(DISTINCT quote_ident(datname), ', ') FROM pg_shdepend JOIN pg_database d ON d.oid = dbid
    WHERE refobjid = role_id AND dbid <> this_database);
  -- DROP OWNED reaches the grants on other databases too.
  reconnect     CONSTANT text := (
    SELECT string_agg(format('GRANT CONNECT ON DATABASE %I TO %I;', datname, role_name), ' ') FROM pg_database, aclexplode(datacl)
    WHERE oid <> this_database AND grantee = role_id AND privilege_type = 'CONNECT');
  is_outsider   CONSTANT boolean := NOT pg_has_role(role_id, 'USAGE');
  owned         text;
  report        text;
BEGIN
  IF role_id IS NULL THEN
    PERFORM set_config('pgreadonly.report', format('There is no role %I. Nothing was changed.', role_name), true);
    RETURN;
  ELSIF shobj_description(role_id, 'pg_authid') IS DISTINCT FROM variables->>'marker' THEN
    RAISE 'Setup did not make role %, and so does not remove it. Nothing was changed.', quote_ident(role_name);
  END IF;

  SELECT string_agg(pg_describe_object(classid, objid, 0), ', ') INTO owned FROM pg_shdepend
  WHERE (dbid, refobjid, deptype) = (this_database, role_id, 'o') AND classid <> 'pg_default_acl'::regclass
    AND coalesce((pg_identify_object(classid, objid, 0)).schema, '') !~ '^pg_temp';
  IF owned IS NOT NULL THEN
    RAISE 'Role % owns %, which would be dropped with it. Nothing was changed.', quote_ident(role_name), owned
      USING HINT = format('First run: REASSIGN OWNED BY %I TO %I;', role_name, current_user);
  END IF;

  -- DROP OWNED takes the role's own rights, which CREATEROLE does not give.
  IF is_outsider THEN
    EXECUTE format('GRANT %I TO %I %s', role_name, current_user,
                   CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'WITH INHERIT TRUE' END);
  END IF;
  EXECUTE format('DROP OWNED BY %I', role_name);
  IF is_outsider THEN
    EXECUTE format('REVOKE %I FROM %I', role_name, current_user);
  END IF;

  IF elsewhere IS NULL THEN
    EXECUTE format('DROP ROLE %I', role_name);
    report := format('Dropped role %I.', role_name);
  ELSIF EXISTS (SELECT FROM pg_shdepend WHERE (dbid, refobjid) = (this_database, role_id)) THEN
    RAISE insufficient_privilege USING MESSAGE = 'another role granted some of its rights';
  ELSE
    EXECUTE concat(reconnect, format('ALTER ROLE %I IN DATABASE %I RESET ALL', role_name, current_database()));
    report := format('Took away the rights of role %I in database %I. It stays until it is also removed from: %s.',
                     role_name, current_database(), elsewhere);
  END IF;
  PERFORM set_config('pgreadonly.report', report || ' Rights that setup moved from PUBLIC to other roles stay as they are.', true);
EXCEPTION WHEN insufficient_privilege OR dependent_objects_still_exist THEN
  RAISE '% cannot remove role %: %. Nothing was changed.', quote_ident(current_user), quote_ident(role_name), SQLERRM
    USING HINT = 'Run this as the role that ran setup, or as a superuser.';
END
$remove$
