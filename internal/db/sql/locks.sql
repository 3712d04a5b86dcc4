-- A few of the locks that keep a reader from a relation which this role may read.
SELECT format('Process %s %s an ACCESS EXCLUSIVE lock on %s', coalesce(pid::text, '(none)'),
              CASE WHEN granted THEN 'holds' ELSE 'is waiting for' END, relation::regclass)
FROM pg_catalog.pg_locks l
WHERE mode = 'AccessExclusiveLock' AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())
  AND (SELECT relkind IN ('r', 'p', 'v', 'm', 'f') AND has_schema_privilege(relnamespace, 'USAGE') AND has_any_column_privilege(oid, 'SELECT')
       FROM pg_catalog.pg_class WHERE oid = l.relation)
ORDER BY relation
LIMIT 3
