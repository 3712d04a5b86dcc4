-- What the role can read that setup would close, and what it cannot read that setup would open.
WITH closures AS MATERIALIZED (
  SELECT *, (SELECT string_agg(quote_ident(name), ', ') FROM unnest(kept) AS name) AS kept_list FROM ({closed}) AS closed
), exposed AS MATERIALIZED (
  SELECT c.*, relation::regclass AS name,
         -- Revoking SELECT on a table also revokes it on each column.
         coalesce((SELECT format('REVOKE SELECT ON %s FROM ', relation::regclass) ||
                          string_agg(DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ') || ';'
                   FROM (SELECT coalesce(relacl, acldefault('r', relowner))
                         UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = relation) AS lists (acl), aclexplode(acl)
                   WHERE privilege_type = 'SELECT' AND CASE grantee WHEN 0 THEN true ELSE pg_has_role(grantee, 'USAGE') END),
                  format('REVOKE pg_read_all_data FROM %I;', current_user)) ||
         coalesce((SELECT ' GRANT SELECT (' || string_agg(quote_ident(name), ', ') || format(') ON %s TO %I;', relation::regclass, current_user)
                   FROM unnest(kept) AS name WHERE has_column_privilege(relation, name::text, 'SELECT')), '') AS command
  FROM closures c JOIN pg_class ON oid = relation
  WHERE has_schema_privilege(relnamespace, 'USAGE')
    AND EXISTS (SELECT FROM unnest(closed) AS name WHERE has_column_privilege(relation, name::text, 'SELECT'))
)
SELECT CASE reason WHEN 'skips policies' THEN 'skips-row-security' ELSE 'reaches-closed-data' END, format('%s (%s)', name, cause::regclass), command
FROM exposed WHERE reason <> 'columns'
UNION ALL
SELECT CASE WHEN attname = ANY (secret) THEN 'secret-columns' ELSE 'reaches-closed-data' END, format('%s.%I', name, attname), command
FROM exposed, unnest(closed) AS attname WHERE reason = 'columns' AND has_column_privilege(relation, attname::text, 'SELECT')
UNION ALL
SELECT 'future-read-rights', format('tables that %s creates in %s', defaclrole::regrole, guarded::regnamespace),
       format('ALTER DEFAULT PRIVILEGES FOR ROLE %s%s REVOKE SELECT ON TABLES FROM %s;', defaclrole::regrole,
              ' IN SCHEMA ' || nullif(defaclnamespace, 0)::regnamespace, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
FROM ({guarded}) AS schemas (guarded) JOIN pg_default_acl ON defaclnamespace IN (0, guarded) AND defaclobjtype = 'r', aclexplode(defaclacl)
WHERE privilege_type = 'SELECT' AND grantee <> defaclrole AND CASE grantee WHEN 0 THEN true ELSE pg_has_role(grantee, 'USAGE') END
  AND has_schema_privilege(guarded, 'USAGE')
UNION ALL
-- A partition is read through its parent.
SELECT 'unreadable-tables', c.oid::regclass::text,
       concat(CASE WHEN NOT has_schema_privilege(n.oid, 'USAGE') THEN format('GRANT USAGE ON SCHEMA %I TO %I; ', nspname, current_user) END,
              format('GRANT SELECT%s ON %s TO %I;', ' (' || kept_list || ')', c.oid::regclass, current_user))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace LEFT JOIN closures ON relation = c.oid
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND nspname !~ '^pg_' AND nspname <> 'information_schema'
  AND NOT (has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')) AND kept IS DISTINCT FROM '{}'
