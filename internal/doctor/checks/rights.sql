-- Where the role, or a role that it can become, may write or CREATE.
WITH acting AS MATERIALIZED ({acting})
SELECT CASE relkind WHEN 'S' THEN 'can-write-sequences' ELSE 'can-write-tables' END, c.oid::regclass::text, ''
FROM pg_class c
-- Updating pg_settings is only another way to write SET.
WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND relpersistence <> 't' AND c.oid <> 'pg_settings'::regclass
  AND EXISTS (
    SELECT FROM acting r WHERE CASE relkind
      WHEN 'S' THEN has_sequence_privilege(r.oid, c.oid, 'USAGE, UPDATE')
      ELSE has_any_column_privilege(r.oid, c.oid, 'INSERT, UPDATE, REFERENCES')
        OR has_table_privilege(r.oid, c.oid, 'DELETE, TRUNCATE, TRIGGER' ||
             CASE WHEN current_setting('server_version_num')::int >= 170000 THEN ', MAINTAIN' ELSE '' END)
    END)
UNION ALL
SELECT 'can-create', format('database %I', current_database()), ''
FROM acting r WHERE has_database_privilege(r.oid, current_database(), 'CREATE')
UNION ALL
SELECT 'can-create', format('schema %I', nspname), ''
FROM pg_namespace n, acting r
WHERE nspname !~ '^pg_(toast_)?temp_' AND has_schema_privilege(r.oid, n.oid, 'CREATE')
UNION ALL
SELECT 'future-write-rights',
       format('%s that %s creates%s', CASE defaclobjtype WHEN 'r' THEN 'tables' WHEN 'S' THEN 'sequences' ELSE 'schemas' END,
              defaclrole::regrole, ' in ' || nullif(defaclnamespace, 0)::regnamespace), ''
FROM pg_default_acl, aclexplode(defaclacl) a
WHERE defaclobjtype IN ('r', 'S', 'n') AND a.grantee <> defaclrole AND (a.grantee = 0 OR a.grantee IN (SELECT oid FROM acting))
  AND a.privilege_type <> CASE defaclobjtype WHEN 'n' THEN 'USAGE' ELSE 'SELECT' END
