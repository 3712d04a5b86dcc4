package sqlguard

// harmless lists the volatile functions of PostgreSQL and of common extensions that leave nothing behind and read no server file.
var harmless = set(
	// Random values
	`random random_normal normal_rand array_sample array_shuffle gen_random_uuid uuidv4 uuidv7 gen_random_bytes gen_salt
	uuid_generate_v1 uuid_generate_v1mc uuid_generate_v4
	pgp_sym_encrypt pgp_sym_encrypt_bytea pgp_pub_encrypt pgp_pub_encrypt_bytea ` +
		// PostGIS and TimescaleDB, which declare these volatile to keep the planner from moving them
		`st_generatepoints st_clusterkmeans st_clusterdbscan st_clusterwithinwin st_clusterintersectingwin
		time_bucket_gapfill locf interpolate ` +
		// Clocks
		`clock_timestamp timeofday pg_sleep ` +
		// Sizes
		`pg_database_size pg_tablespace_size pg_relation_size pg_table_size pg_indexes_size pg_total_relation_size ` +
		// Sampling methods
		`system bernoulli system_rows system_time ` +
		// Readers of data and of the catalog
		`currval lastval pg_sequence_last_value pg_get_sequence_data lo_get pg_partition_tree pg_partition_ancestors
		pg_collation_actual_version pg_database_collation_actual_version current_query pg_jit_available ` +
		// Readers of transactions and locks
		`pg_lock_status pg_blocking_pids pg_safe_snapshot_blocking_pids pg_prepared_xact pg_xact_status txid_status
		pg_xact_commit_timestamp pg_xact_commit_timestamp_origin pg_last_committed_xact pg_get_multixact_members
		pg_notification_queue_usage pgrowlocks ` +
		// Readers of replication and recovery
		`pg_is_in_recovery pg_is_wal_replay_paused pg_get_wal_replay_pause_state pg_last_xact_replay_timestamp
		pg_last_wal_receive_lsn pg_last_wal_replay_lsn pg_current_wal_lsn pg_current_wal_insert_lsn pg_current_wal_flush_lsn
		pg_control_system pg_control_checkpoint pg_control_recovery pg_control_init ` +
		// Readers of statistics
		`pg_stat_statements pg_stat_statements_info pg_stat_have_stats pg_stat_get_io pg_stat_get_backend_io
		pg_stat_get_backend_wal pg_stat_get_recovery_prefetch pg_get_wait_events
		pg_stat_get_xact_blocks_fetched pg_stat_get_xact_blocks_hit pg_stat_get_xact_function_calls
		pg_stat_get_xact_function_self_time pg_stat_get_xact_function_total_time pg_stat_get_xact_numscans
		pg_stat_get_xact_tuples_deleted pg_stat_get_xact_tuples_fetched pg_stat_get_xact_tuples_hot_updated
		pg_stat_get_xact_tuples_inserted pg_stat_get_xact_tuples_newpage_updated pg_stat_get_xact_tuples_returned
		pg_stat_get_xact_tuples_updated
		pgstattuple pgstattuple_approx pgstatindex pgstatginindex pgstathashindex pg_relpages pg_freespace
		pg_visibility pg_visibility_map pg_visibility_map_summary
		pg_buffercache_pages pg_buffercache_summary pg_buffercache_usage_counts
		ssl_is_used ssl_version ssl_cipher`)
