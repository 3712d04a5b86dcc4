-- The backend's process ID, the role, its own timeouts in milliseconds, what makes it too powerful, if anything does,
-- and its CONNECTION LIMIT, which does not bind a superuser.
SELECT pg_catalog.pg_backend_pid(), session_user,
       (extract(epoch FROM current_setting('statement_timeout')::interval) * 1000)::bigint,
       (extract(epoch FROM current_setting('lock_timeout')::interval) * 1000)::bigint, (
  SELECT CASE WHEN r.rolname = session_user THEN 'a superuser'
              WHEN r.rolsuper THEN 'a member of the superuser ' || r.rolname::text
              ELSE 'a member of ' || r.rolname::text END
  FROM pg_catalog.pg_roles r
  WHERE (r.rolsuper OR r.rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))
    AND pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER')
  ORDER BY r.rolname <> session_user, r.rolname
  LIMIT 1),
       (SELECT rolconnlimit FROM pg_catalog.pg_roles WHERE rolname = session_user AND NOT rolsuper)
