-- The first $2 characters of the queries of those views among $1 that the role can read whole. Printing one locks the
-- relations that it reads, so it is left out while another session holds or awaits an exclusive lock on one of them.
SELECT c.oid, locked, coalesce(CASE WHEN NOT locked THEN :left(pg_get_viewdef(c.oid, true), $2) END, '')
FROM readable c, LATERAL (
  SELECT EXISTS (
    SELECT FROM pg_catalog.pg_rewrite r, pg_catalog.pg_depend d
    WHERE r.ev_class = c.oid AND d.classid = r.tableoid AND d.objid = r.oid AND d.refobjid = ANY (ARRAY(
      SELECT relation FROM pg_catalog.pg_locks
      WHERE mode = 'AccessExclusiveLock' AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())))
  ) AS locked OFFSET 0) l
WHERE c.oid = ANY ($1::oid[]) AND c.relkind IN ('v', 'm') AND has_table_privilege(c.oid, 'SELECT')
