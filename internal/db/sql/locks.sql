-- A few of the locks that keep a reader from a relation. One that this role cannot read, as under a view, goes unnamed.
SELECT format('Process %s %s an ACCESS EXCLUSIVE lock on %s', coalesce(pid::text, '(none)'),
              CASE WHEN granted THEN 'holds' ELSE 'is waiting for' END, coalesce(name, 'a table that this role cannot read directly'))
FROM (
  SELECT DISTINCT pid, granted, (
    SELECT concat(CASE WHEN oid <> c.oid THEN 'a partition of ' END, oid::regclass) FROM pg_catalog.pg_class
    WHERE oid IN (c.oid, pg_partition_root(c.oid)) AND has_schema_privilege(relnamespace, 'USAGE') AND has_any_column_privilege(oid, 'SELECT')
    ORDER BY oid <> c.oid LIMIT 1) AS name
  FROM pg_catalog.pg_locks l, LATERAL (
    SELECT oid FROM pg_catalog.pg_class WHERE oid = l.relation AND relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't' OFFSET 0) c
  WHERE mode = 'AccessExclusiveLock' AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())) AS locks
ORDER BY name, pid
LIMIT 3
