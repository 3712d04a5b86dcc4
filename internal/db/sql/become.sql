-- Takes on role $1, its settings and claims $2, or raises "<<reason>>", which skips the rest of the pipeline. If $5, the
-- role needs CONNECT. It returns the statement timeout: $3 milliseconds or, if $4, the role's own where that is lower.
-- Any search path may apply, so all is qualified.
SELECT timeout, applied, pg_catalog.set_config('statement_timeout', timeout::pg_catalog.text, true),
       pg_catalog.set_config('request.jwt.claims', $2, true),
       pg_catalog.set_config('role', coalesce(refusal::integer::pg_catalog.text, $1), true)
FROM (
  SELECT CASE WHEN r.oid IS NULL OR NOT pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER') THEN '<<closed>>'
              WHEN r.rolsuper OR r.rolbypassrls OR r.rolcreaterole OR r.rolcreatedb OR r.rolreplication
                OR pg_catalog.starts_with($1, 'pg_') OR pg_catalog.pg_has_role(r.oid, 'pg_read_server_files', 'USAGE')
                OR pg_catalog.pg_has_role(r.oid, 'pg_write_server_files', 'USAGE')
                OR pg_catalog.pg_has_role(r.oid, 'pg_execute_server_program', 'USAGE') THEN '<<privileged>>'
              WHEN $5 AND NOT pg_catalog.has_database_privilege(r.oid, pg_catalog.current_database(), 'CONNECT') THEN '<<connect>>' END,
         least($3::bigint, own.timeout), own.applied
  FROM (SELECT) AS one
  LEFT JOIN pg_catalog.pg_roles r ON r.rolname OPERATOR(pg_catalog.=) $1::pg_catalog.text, LATERAL (
    SELECT pg_catalog.min(CASE WHEN $4 AND name OPERATOR(pg_catalog.=) 'statement_timeout' AND value OPERATOR(pg_catalog.~) '[1-9]' THEN
             extract(epoch FROM (CASE WHEN value OPERATOR(pg_catalog.~) '\d$' THEN pg_catalog.concat(value, 'ms') ELSE value END)::interval
                                OPERATOR(pg_catalog.*) 1000)::bigint END),
           -- SET ROLE applies none of them, and a policy may read one. Those that our own work relies on stay as they are.
           pg_catalog.count(CASE
             WHEN name OPERATOR(pg_catalog.~) ('^(role|session_authorization|(default_)?transaction_.*|\w*_timeout|temp_file_limit|application_name|client_encoding|'
               'standard_conforming_strings|datestyle|intervalstyle|bytea_output|extra_float_digits|pgreadonly\..*)$') THEN NULL
             -- Only a superuser may change some, and pg_settings is slow to say which. One that is not listed is the application's own if it has a dot.
             WHEN name OPERATOR(pg_catalog.=) 'search_path' OR coalesce(
               (SELECT context OPERATOR(pg_catalog.=) 'user' FROM pg_catalog.pg_settings p WHERE pg_catalog.lower(p.name) OPERATOR(pg_catalog.=) settings.name),
               name OPERATOR(pg_catalog.~~) '%.%') THEN pg_catalog.set_config(name, value, true) END)
    FROM (
      SELECT DISTINCT ON (1) pg_catalog.lower(pg_catalog.split_part(setting, '=', 1)), pg_catalog.substring(setting, '=(.*)')
      FROM pg_catalog.pg_db_role_setting s, pg_catalog.unnest(s.setconfig) AS setting
      WHERE s.setrole OPERATOR(pg_catalog.=) r.oid AND (s.setdatabase OPERATOR(pg_catalog.=) 0 OR s.setdatabase OPERATOR(pg_catalog.=) (
        SELECT d.oid FROM pg_catalog.pg_database d WHERE d.datname OPERATOR(pg_catalog.=) pg_catalog.current_database()))
      ORDER BY 1, s.setdatabase DESC) AS settings (name, value)) AS own (timeout, applied)
  OFFSET 0) AS verdict (refusal, timeout, applied)
