WITH RECURSIVE locks AS (SELECT * FROM pg_locks),
waits AS (
  SELECT l.pid, pg_blocking_pids(l.pid) AS blockers,
         -- pg_locks has waitstart from PostgreSQL 14 on.
         abs(round(extract(epoch FROM now() - coalesce((to_json(l) ->> 'waitstart')::timestamptz, s.query_start)))) AS seconds,
         coalesce(
           (SELECT CASE WHEN l.locktype IN ('tuple', 'transactionid') THEN 'a row in ' ELSE l.mode || ' on ' END
                   || CASE WHEN visible THEN name ELSE 'a table that this role cannot read' END
            FROM relations WHERE oid = coalesce(l.relation, row_lock.relation)),
           format('%s (%s)', l.mode, l.locktype)) AS wanted
  FROM locks l
  JOIN sessions s USING (pid)
  -- Who waits for a row waits for a transaction, and holds a tuple lock that names the table.
  LEFT JOIN (SELECT pid, min(relation) AS relation FROM locks WHERE locktype = 'tuple' GROUP BY pid) AS row_lock USING (pid)
  WHERE NOT l.granted AND (SELECT database FROM context) IN (s.datid, l.database)
),
-- In a queue each session is blocked by all before it. Keeping only the blockers that do not wait themselves, or else
-- the first, leaves a tree.
edges AS (
  SELECT DISTINCT w.pid, w.seconds, w.wanted, blocker
  FROM waits w, unnest(coalesce(
    (SELECT array_agg(b) FROM unnest(w.blockers) AS b WHERE b NOT IN (SELECT pid FROM waits)), w.blockers[1:1])) AS blocker
),
tree AS (
  SELECT blocker AS root, 1 AS depth, * FROM edges WHERE blocker NOT IN (SELECT pid FROM waits)
  UNION ALL
  SELECT tree.root, tree.depth + 1, edges.* FROM tree JOIN edges ON edges.blocker = tree.pid
),
roots AS (
  SELECT root AS pid, count(DISTINCT pid) AS blocked, max(seconds) AS longest_wait, min(wanted) FILTER (WHERE depth = 1) AS wanted,
         CASE root WHEN 0 THEN 'a prepared transaction' ELSE 'pid ' || root END AS object
  FROM tree GROUP BY root
),
members AS (
  SELECT pid, object, 0 AS depth, NULL::int[] AS blockers, NULL AS wanted, NULL AS seconds FROM roots
  UNION ALL
  -- Only a deadlock, which PostgreSQL is about to break, has no root and so no depth.
  SELECT pid, 'pid ' || pid, depth, blockers, wanted, seconds
  FROM waits LEFT JOIN (SELECT pid, min(depth) AS depth FROM tree GROUP BY pid) AS depths USING (pid)
)
SELECT CASE WHEN r.longest_wait < 10 AND r.blocked < 5 THEN 'warning' ELSE 'critical' END, 'lock-wait', r.blocked, r.object,
       json_build_object('blocked_sessions', r.blocked, 'longest_wait_seconds', r.longest_wait, 'waiting_for', r.wanted,
                         'role', s.role, 'application', s.application, 'state', s.state, 'transaction_seconds', s.seconds),
       s.query,
       CASE WHEN r.pid = 0 THEN 'SELECT gid, prepared, owner FROM pg_prepared_xacts;'
            WHEN s.state = 'active' THEN format('SELECT pg_cancel_backend(%s);', r.pid)
            ELSE format('SELECT pg_terminate_backend(%s);', r.pid) END
FROM roots r LEFT JOIN sessions s USING (pid)
UNION ALL
SELECT 'detail', 'blocking', -coalesce(m.depth, 1e6), m.object,
       json_build_object('blocked_by', m.blockers, 'waiting_for', m.wanted, 'wait_seconds', m.seconds,
                         'role', s.role, 'state', s.state, 'transaction_seconds', s.seconds),
       s.query, NULL
FROM members m LEFT JOIN sessions s USING (pid)
UNION ALL
TABLE hidden_sessions
