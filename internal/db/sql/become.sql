-- Takes on role $1 and claims $2, or raises "<<reason>>", which skips the rest of the pipeline. It returns the statement
-- timeout: $3 milliseconds or, if $4, the role's own where that is lower. Any search path may apply, so all is qualified.
SELECT timeout, pg_catalog.set_config('statement_timeout', timeout::pg_catalog.text, true),
       pg_catalog.set_config('request.jwt.claims', $2, true),
       pg_catalog.set_config('role', coalesce(refusal::integer::pg_catalog.text, $1), true)
FROM (
  SELECT CASE WHEN r.oid IS NULL OR NOT pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER') THEN '<<closed>>'
              WHEN r.rolsuper OR r.rolbypassrls OR r.rolcreaterole OR r.rolcreatedb OR r.rolreplication
                OR pg_catalog.starts_with($1, 'pg_') OR pg_catalog.pg_has_role(r.oid, 'pg_read_server_files', 'USAGE')
                OR pg_catalog.pg_has_role(r.oid, 'pg_write_server_files', 'USAGE')
                OR pg_catalog.pg_has_role(r.oid, 'pg_execute_server_program', 'USAGE') THEN '<<privileged>>' END,
         least($3::bigint, (
           SELECT extract(epoch FROM (CASE WHEN own OPERATOR(pg_catalog.~) '\d$' THEN pg_catalog.concat(own, 'ms') ELSE own END)::interval
                                     OPERATOR(pg_catalog.*) 1000)::bigint
           FROM pg_catalog.pg_db_role_setting s, pg_catalog.unnest(s.setconfig) AS setting,
                pg_catalog.substring(setting, '^statement_timeout=(.*[1-9].*)') AS own
           WHERE $4 AND s.setrole OPERATOR(pg_catalog.=) r.oid AND pg_catalog.starts_with(setting, 'statement_timeout=')
             AND (s.setdatabase OPERATOR(pg_catalog.=) 0 OR s.setdatabase OPERATOR(pg_catalog.=) (
               SELECT d.oid FROM pg_catalog.pg_database d WHERE d.datname OPERATOR(pg_catalog.=) pg_catalog.current_database()))
           ORDER BY s.setdatabase DESC LIMIT 1))
  FROM (SELECT) AS one
  LEFT JOIN pg_catalog.pg_roles r ON r.rolname OPERATOR(pg_catalog.=) $1::pg_catalog.text
  OFFSET 0) AS verdict (refusal, timeout)
