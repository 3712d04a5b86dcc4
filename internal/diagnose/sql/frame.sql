-- What every topic starts from, and how its rows are cut to the worst $1 of each kind. $2 asks for the details.
--
-- Nothing here may lock a table, so there is no pg_relation_size, pg_get_indexdef, pg_get_expr or pg_partition_tree.
-- Look-ups are subqueries on one index, kept apart by OFFSET 0, so that they stay fast however stale the catalog's
-- own statistics are.
WITH context AS (
  SELECT pg_has_role('pg_read_all_stats', 'USAGE') AS monitor, pg_is_in_recovery() AS standby,
         (SELECT oid FROM pg_database WHERE datname = current_database()) AS database
),
relations AS NOT MATERIALIZED (
  SELECT c.*,
         c.relnamespace::regnamespace::text || '.' || quote_ident(c.relname) AS name,
         (SELECT monitor FROM context)
           OR has_schema_privilege(c.relnamespace, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
             AND NOT (c.relrowsecurity AND row_security_active(c.oid)) AS visible
  FROM pg_class c
),
-- OIDs below 16384 are PostgreSQL's own.
all_tables AS NOT MATERIALIZED (
  SELECT * FROM relations WHERE relkind IN ('r', 'm', 'p') AND relpersistence <> 't' AND oid >= 16384
),
-- The live count follows a table that is not being analyzed, but has rows twice that were loaded just before an ANALYZE.
tables AS NOT MATERIALIZED (
  SELECT *, CASE WHEN pg_stat_get_live_tuples(oid) > 2.2 * reltuples THEN pg_stat_get_live_tuples(oid) ELSE reltuples::bigint END AS estimated_rows
  FROM all_tables WHERE visible
),
closed_tables AS NOT MATERIALIZED (
  SELECT 'unchecked', 'tables-closed', count(*), NULL::text, NULL::json, NULL::text, NULL::text
  FROM all_tables WHERE NOT (SELECT monitor FROM context) AND NOT visible AND NOT relispartition HAVING count(*) > 0
),
uncounted AS NOT MATERIALIZED (
  SELECT 'unchecked', 'track-counts-off', 1, NULL::text, NULL::json, NULL::text, NULL::text
  WHERE NOT current_setting('track_counts')::bool
),
sessions AS (
  SELECT pid, datid, usesysid, state, backend_type, query_start, wait_event_type, wait_event, hidden,
         starts_with(application_name, 'pgreadonly') AS ours,
         CASE WHEN NOT hidden THEN usename END AS role,
         CASE WHEN NOT hidden THEN nullif(application_name, '') END AS application,
         -- A transaction that has failed no longer has a start.
         CASE WHEN state <> 'idle' THEN abs(round(extract(epoch FROM now() - coalesce(xact_start, state_change)))) END AS seconds,
         -- In the other states the text may not have parsed, and then nobody can tell where its literals are.
         CASE WHEN state IN ('active', 'idle in transaction') AND datid = (SELECT database FROM context) THEN query END AS query
  FROM pg_stat_activity, LATERAL (SELECT backend_start IS NULL AS hidden) AS access
),
hidden_sessions AS NOT MATERIALIZED (
  SELECT 'unchecked', 'sessions-hidden', count(*), NULL::text, NULL::json, NULL::text, NULL::text
  FROM sessions WHERE hidden AND NOT ours AND datid = (SELECT database FROM context) HAVING NOT (SELECT monitor FROM context)
  UNION ALL
  SELECT 'unchecked', 'track-activities-off', count(*), NULL, NULL, NULL, NULL
  FROM sessions WHERE state = 'disabled' AND datid = (SELECT database FROM context) HAVING count(*) > 0
),
-- level is a finding's severity, or else detail, unchecked or next. kind is a finding's code or the name of a list.
-- weight puts the worst first, and is the count of what went unchecked.
topic (level, kind, weight, object, figures, query, fix) AS (
:topic
)
-- The first row of each kind carries its total.
SELECT level, kind, weight::float8, CASE place WHEN 1 THEN total ELSE 0 END, coalesce(object, ''),
       CASE WHEN level <> 'detail' THEN json_strip_nulls(figures) END,
       ARRAY(SELECT key FROM json_each(figures)), ARRAY(SELECT value FROM json_each(figures)),
       coalesce(query, ''), coalesce(fix, '')
FROM (
  SELECT *, count(*) OVER kind AS total,
         row_number() OVER (kind ORDER BY array_position('{critical,warning}', level), weight DESC, object) AS place
  FROM topic
  WHERE $2 OR level <> 'detail'
  WINDOW kind AS (PARTITION BY kind)
) AS ranked
WHERE place <= $1
