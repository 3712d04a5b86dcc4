-- The defaults and limits that a new session of the role would lack. This session's timeouts are the pool's, and say nothing.
SELECT 'missing-role-defaults', name,
       format('ALTER ROLE %I IN DATABASE %I SET %s = %L;', session_user, current_database(), name, advised)
FROM (VALUES ('default_transaction_read_only', 'on', '^(on|t|y|1)'),
             ('statement_timeout', '15s', '[1-9]'),
             ('idle_in_transaction_session_timeout', '30s', '[1-9]')) AS wanted (name, advised, enabled)
LEFT JOIN ({settings}) AS settings USING (name)
WHERE coalesce(value, '') !~* enabled
UNION ALL
SELECT 'no-temp-file-limit', 'temp_file_limit', format('ALTER ROLE %I SET temp_file_limit = ''1GB'';', session_user)
WHERE current_setting('temp_file_limit') = '-1'
UNION ALL
SELECT 'no-connection-limit', current_setting('max_connections'), format('ALTER ROLE %I CONNECTION LIMIT 45;', rolname)
FROM pg_roles WHERE rolname = session_user AND rolconnlimit = -1
