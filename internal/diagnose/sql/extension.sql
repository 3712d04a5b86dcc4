-- Finds the view that queries.sql reads, or the reason why it cannot.
SELECT CASE kind WHEN 'schema' THEN 'next' ELSE 'unchecked' END, kind, 1, e.extnamespace::regnamespace::text,
       NULL::json, NULL::text, NULL::text
FROM (SELECT) AS always
LEFT JOIN pg_extension e ON e.extname = 'pg_stat_statements'
LEFT JOIN pg_class v ON v.relname = e.extname AND v.relnamespace = e.extnamespace,
LATERAL (SELECT CASE
  WHEN v.oid IS NULL THEN 'statements-missing'
  -- Only a library that was loaded defines its settings.
  WHEN NOT EXISTS (SELECT FROM pg_settings WHERE name = 'pg_stat_statements.max') THEN 'statements-not-loaded'
  WHEN current_setting('pg_stat_statements.track') = 'none' OR current_setting('compute_query_id', true) = 'off' THEN 'statements-off'
  WHEN NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = v.oid AND attname = 'total_exec_time') THEN 'statements-outdated'
  WHEN NOT (has_schema_privilege(e.extnamespace, 'USAGE') AND has_table_privilege(v.oid, 'SELECT')) THEN 'statements-closed'
  ELSE 'schema' END AS kind) AS state
