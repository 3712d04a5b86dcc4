WITH counted AS NOT MATERIALIZED (
  SELECT name, greatest(estimated_rows, never_counted) AS estimated_rows, age(relfrozenxid) AS xid_age,
         pg_stat_get_dead_tuples(oid) AS dead, greatest(pg_stat_get_mod_since_analyze(oid), never_counted) AS changed,
         date_trunc('second', greatest(pg_stat_get_last_vacuum_time(oid), pg_stat_get_last_autovacuum_time(oid))) AS vacuumed,
         date_trunc('second', greatest(pg_stat_get_last_analyze_time(oid), pg_stat_get_last_autoanalyze_time(oid))) AS analyzed,
         current_setting('autovacuum')::bool AND coalesce(
           (SELECT option_value::bool FROM pg_options_to_table(reloptions) WHERE option_name = 'autovacuum_enabled'), true) AS autovacuum
  FROM tables,
       -- After pg_upgrade, only its scans show that a table without statistics has rows.
       LATERAL (SELECT CASE WHEN relpages = 0 AND pg_stat_get_tuples_inserted(oid) + pg_stat_get_analyze_count(oid) = 0
                            THEN pg_stat_get_tuples_returned(oid) / nullif(pg_stat_get_numscans(oid), 0) END) AS scan (never_counted)
  WHERE relkind <> 'p' AND NOT (SELECT standby FROM context) AND current_setting('track_counts')::bool
),
-- One database that runs out of IDs stops them all.
databases AS (
  SELECT datname, age(datfrozenxid) AS xid_age, mxid_age(datminmxid) AS multixact_age,
         greatest(age(datfrozenxid), mxid_age(datminmxid)) AS age,
         (SELECT name FROM relations
          WHERE datname = current_database() AND relkind IN ('r', 'm') AND relpersistence <> 't' AND visible
          ORDER BY greatest(age(relfrozenxid), mxid_age(relminmxid)) DESC, relpages DESC LIMIT 1) AS oldest_table
  FROM pg_database
  WHERE age(datfrozenxid) > least(current_setting('autovacuum_freeze_max_age')::int, 1e9)
     OR mxid_age(datminmxid) > least(current_setting('autovacuum_multixact_freeze_max_age')::int, 1e9)
)
SELECT CASE WHEN dead < 100000 THEN 'notice' ELSE 'warning' END, 'dead-rows', dead, name,
       json_build_object('dead_rows', dead, 'estimated_rows', estimated_rows, 'last_vacuum', vacuumed::text, 'autovacuum', autovacuum),
       NULL::text, format('VACUUM (ANALYZE) %s;', name)
FROM counted WHERE dead >= 1000 AND dead > 0.25 * estimated_rows
UNION ALL
SELECT CASE WHEN changed < 100000 THEN 'notice' ELSE 'warning' END, 'statistics-stale', changed, name,
       json_build_object('changed_rows', changed, 'estimated_rows', estimated_rows, 'last_analyze', analyzed::text, 'autovacuum', autovacuum),
       NULL, format('ANALYZE %s;', name)
FROM counted WHERE changed >= 1000 AND changed > 0.25 * estimated_rows
UNION ALL
SELECT CASE WHEN age < 5e8 THEN 'notice' WHEN age < 1.5e9 THEN 'warning' ELSE 'critical' END, 'wraparound', age,
       format('database %I', datname),
       json_build_object('xid_age', xid_age, 'multixact_age', multixact_age, 'percent_of_limit', round(age / 21474836.47, 1),
                         'oldest_table', oldest_table),
       NULL, 'VACUUM;'
FROM databases
UNION ALL
SELECT 'detail', 'tables', dead + changed, name,
       json_build_object('estimated_rows', estimated_rows, 'dead_rows', dead, 'changed_rows', changed,
                         'last_vacuum', vacuumed::text, 'last_analyze', analyzed::text, 'xid_age', xid_age), NULL, NULL
FROM counted WHERE $2
UNION ALL
SELECT 'unchecked', 'vacuum-on-standby', 1, NULL, NULL, NULL, NULL FROM context WHERE standby
UNION ALL
TABLE closed_tables
UNION ALL
TABLE uncounted
