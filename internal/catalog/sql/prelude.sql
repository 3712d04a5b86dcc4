-- What the role may see. Every other query here starts from these, so none can show more.
WITH usable_schemas AS NOT MATERIALIZED (
  SELECT n.oid, n.nspname,
         starts_with(n.nspname, 'pg_') OR n.nspname = 'information_schema' OR EXISTS (
           SELECT FROM pg_catalog.pg_depend d WHERE d.classid = n.tableoid AND d.objid = n.oid AND d.deptype = 'e'
         ) AS internal
  FROM pg_catalog.pg_namespace n
  WHERE has_schema_privilege(n.oid, 'USAGE') AND NOT starts_with(n.nspname, 'pg_temp_')
),
readable AS NOT MATERIALIZED (
  SELECT c.*,
         CASE c.relkind WHEN 'r' THEN 'table' WHEN 'p' THEN 'partitioned_table' WHEN 'v' THEN 'view'
                        WHEN 'm' THEN 'materialized_view' ELSE 'foreign_table' END AS kind,
         (SELECT n.nspname FROM pg_catalog.pg_namespace n WHERE n.oid = c.relnamespace) AS nspname,
         (SELECT :left(d.description, :max_text) FROM pg_catalog.pg_description d
          WHERE d.objoid = c.oid AND d.classoid = c.tableoid AND d.objsubid = 0) AS comment
  FROM pg_catalog.pg_class c
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
    AND has_schema_privilege(c.relnamespace, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
),
readable_columns AS NOT MATERIALIZED (
  SELECT a.*
  FROM pg_catalog.pg_attribute a
  WHERE a.attnum > 0 AND NOT a.attisdropped AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')
),
-- A partition folds into its parent, unless the role can read only the partition.
listed AS NOT MATERIALIZED (
  SELECT c.*
  FROM readable c
  WHERE NOT c.relispartition OR (
    SELECT (SELECT true FROM readable parent WHERE parent.oid = i.inhparent)
    FROM pg_catalog.pg_inherits i WHERE i.inhrelid = c.oid) IS NULL
)
