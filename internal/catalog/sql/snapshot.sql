-- A text that stays the same only while nothing is committed. A standby's snapshot lists no transactions.
SELECT concat_ws(' ', pg_current_snapshot(), pg_last_wal_replay_lsn(), current_schemas(false))
