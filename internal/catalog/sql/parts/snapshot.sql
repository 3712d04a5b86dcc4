-- An expression: a text that stays the same only while nothing is committed. A standby's snapshot lists no transactions.
concat_ws(' ', pg_current_snapshot(), pg_last_wal_replay_lsn(), current_schemas(false))
