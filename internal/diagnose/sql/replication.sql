WITH wal AS (
  SELECT standby,
         CASE WHEN standby THEN greatest(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn()) ELSE pg_current_wal_lsn() END AS position
  FROM context
),
-- The standbys that this server feeds, and this server if it is one.
standbys (object, state, bytes, seconds, fix) AS (
  SELECT format('standby %s (pid %s)', application_name, pid), state, greatest(position - replay_lsn, 0), extract(epoch FROM replay_lag),
         format('SELECT sent_lsn, flush_lsn, replay_lsn, replay_lag FROM pg_stat_replication WHERE pid = %s;', pid)
  FROM pg_stat_replication, wal WHERE replay_lsn IS NOT NULL
  UNION ALL
  SELECT 'this standby',
         CASE WHEN pg_is_wal_replay_paused() THEN 'paused' WHEN receiver.pid IS NULL THEN 'disconnected' ELSE receiver.status END,
         greatest(position, receiver.latest_end_lsn) - pg_last_wal_replay_lsn(), NULL,
         'SELECT pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn(), pg_last_xact_replay_timestamp();'
  FROM wal LEFT JOIN pg_stat_wal_receiver receiver ON true WHERE standby
),
lag AS (
  SELECT *, json_build_object('state', state, 'behind', CASE WHEN state IS DISTINCT FROM 'disconnected' THEN pg_size_pretty(bytes) END,
                              'behind_seconds', round(seconds)) AS figures
  FROM standbys
),
slots AS (
  SELECT slot_name, active, wal_status, bytes,
         json_build_object('type', slot_type, 'active', active, 'wal_held', pg_size_pretty(bytes), 'wal_status', wal_status,
                           'xmin_age', greatest(age(xmin), age(catalog_xmin))) AS figures
  FROM pg_replication_slots, wal, LATERAL (SELECT position - restart_lsn AS bytes) AS held
)
SELECT CASE WHEN bytes < 2 ^ 30 THEN 'warning' ELSE 'critical' END, 'replication-lag', bytes, object, figures, NULL::text, fix
FROM lag WHERE bytes >= 16 * 2 ^ 20 OR bytes > 0 AND seconds >= 10
UNION ALL
SELECT 'warning', 'replay-paused', bytes, object, figures, NULL, 'SELECT pg_wal_replay_resume();' FROM lag WHERE state = 'paused'
UNION ALL
SELECT 'warning', 'standby-disconnected', bytes, object,
       json_build_object('replayed_to', pg_last_wal_replay_lsn(), 'last_commit', date_trunc('second', pg_last_xact_replay_timestamp())::text),
       NULL, 'SHOW primary_conninfo;'
FROM lag WHERE state = 'disconnected'
UNION ALL
SELECT CASE WHEN bytes >= 10 * 2 ^ 30 THEN 'critical' WHEN bytes < 2 ^ 30 THEN 'notice' ELSE 'warning' END,
       CASE wal_status WHEN 'lost' THEN 'slot-lost' ELSE 'slot-holds-wal' END, coalesce(bytes, 0), 'slot ' || slot_name, figures, NULL,
       format(CASE WHEN active THEN 'SELECT * FROM pg_replication_slots WHERE slot_name = %L;' ELSE 'SELECT pg_drop_replication_slot(%L);' END, slot_name)
FROM slots
-- On a standby, slots that are copied from the primary are never active.
WHERE wal_status = 'lost' OR bytes >= 2 ^ 30 OR NOT active AND bytes >= CASE WHEN (SELECT standby FROM context) THEN 16 * 2 ^ 20 ELSE 0 END
UNION ALL
SELECT 'detail', 'standbys', bytes, object, figures, NULL, NULL FROM lag
UNION ALL
SELECT 'detail', 'slots', coalesce(bytes, 0), 'slot ' || slot_name, figures, NULL, NULL FROM slots
UNION ALL
SELECT 'unchecked', 'standbys-hidden', count(*), NULL, NULL, NULL, NULL FROM pg_stat_replication WHERE state IS NULL HAVING count(*) > 0
