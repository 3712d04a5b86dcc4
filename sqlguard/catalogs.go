package sqlguard

import "strings"

var (
	// The statistics and the TOAST tables hold values of every other catalog.
	credentialCatalogs = set(`pg_authid pg_shadow pg_user_mapping pg_user_mappings user_mapping_options _pg_user_mappings
		pg_subscription pg_statistic pg_statistic_ext_data pg_hba_file_rules pg_file_settings`)
	activityViews = set(`pg_stat_activity pg_stat_get_activity pg_stat_get_backend_activity pg_stat_statements
		pg_stat_monitor pg_stat_monitor_internal pg_qualstats pg_qualstats_example_query pg_qualstats_example_queries
		pg_show_plans pg_store_plans`)
)

// HoldsCredentials reports whether the name is that of a system catalog in which passwords or their hashes may stand.
func HoldsCredentials(name string) bool {
	return credentialCatalogs[name] || strings.HasPrefix(name, "pg_toast_")
}

// ShowsActivity reports whether the name is that of a view or function which shows other sessions' SQL.
func ShowsActivity(name string) bool { return activityViews[name] }
