-- A session that the role cannot see has no backend_type, and PostgreSQL's own processes have no user.
WITH clients AS (
  SELECT * FROM sessions WHERE coalesce(backend_type = 'client backend', datid IS NOT NULL AND usesysid IS NOT NULL)
),
transactions AS (
  SELECT *, json_build_object('role', role, 'application', application, 'state', state, 'transaction_seconds', seconds,
                              'waiting_on', wait_event_type || ' ' || wait_event) AS figures
  FROM clients
  WHERE state NOT IN ('idle', 'disabled') AND datid = (SELECT database FROM context) AND pid <> pg_backend_pid()
),
limits (object, allowed, datid, usesysid) AS (
  SELECT 'server', current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
                     - coalesce(current_setting('reserved_connections', true)::int, 0), NULL::oid, NULL::oid
  UNION ALL
  SELECT format('database %I', datname), nullif(datconnlimit, -1), oid, NULL FROM pg_database WHERE datname = current_database()
  UNION ALL
  -- Our own pool is meant to fill its role's limit.
  SELECT format('role %I', rolname), nullif(rolconnlimit, -1), NULL, oid
  FROM pg_roles
  WHERE oid IN (SELECT usesysid FROM clients WHERE NOT ours AND NOT hidden AND datid = (SELECT database FROM context))
),
connections AS (
  SELECT l.object, l.allowed, count(*) AS used,
         -- While some are hidden, a count by state would be too low.
         json_build_object('used', count(*), 'limit', l.allowed,
           'active', CASE WHEN NOT bool_or(hidden) THEN count(*) FILTER (WHERE state = 'active') END,
           'idle', CASE WHEN NOT bool_or(hidden) THEN count(*) FILTER (WHERE state = 'idle') END,
           'idle_in_transaction', CASE WHEN NOT bool_or(hidden) THEN count(*) FILTER (WHERE state LIKE 'idle in%') END) AS figures
  FROM limits l JOIN clients c ON c.datid = coalesce(l.datid, c.datid) AND c.usesysid = coalesce(l.usesysid, c.usesysid)
  GROUP BY l.object, l.allowed
)
SELECT CASE WHEN seconds < 300 THEN 'notice' ELSE 'warning' END,
       CASE state WHEN 'active' THEN 'long-transaction' ELSE 'idle-transaction' END, seconds, 'pid ' || pid, figures, query,
       format(CASE state WHEN 'active' THEN 'SELECT pg_cancel_backend(%s);' ELSE 'SELECT pg_terminate_backend(%s);' END, pid)
FROM transactions
-- One that waits for a lock is slow through its blocker, which locks.sql names.
WHERE seconds >= 5 AND wait_event_type IS DISTINCT FROM 'Lock'
UNION ALL
SELECT 'warning', 'prepared-transaction', seconds, 'transaction ' || transaction,
       json_build_object('role', owner, 'seconds', seconds), NULL,
       format('SELECT gid FROM pg_prepared_xacts WHERE transaction = %L;', transaction)
FROM pg_prepared_xacts, round(extract(epoch FROM now() - prepared)) AS seconds
WHERE database = current_database() AND seconds >= 5
UNION ALL
SELECT CASE WHEN used < 0.95 * allowed THEN 'warning' ELSE 'critical' END, 'connections-near-limit', used, object, figures, NULL,
       'SELECT usename, application_name, state, count(*) FROM pg_stat_activity GROUP BY 1, 2, 3 ORDER BY 4 DESC;'
FROM connections WHERE used >= 0.8 * allowed
UNION ALL
SELECT 'detail', 'transactions', seconds, 'pid ' || pid, figures, query, NULL FROM transactions
UNION ALL
SELECT 'detail', 'connections', used, object, figures, NULL, NULL FROM connections
UNION ALL
TABLE hidden_sessions
