-- About how many rows each relation named in $1 stores, by the last ANALYZE or the server's running count. It leaves out
-- those where random pages would mislead: a foreign part has none, and row security may leave them nearly empty.
SELECT c.oid, size.rows
FROM readable c, LATERAL (
  SELECT sum(greatest(leaf.reltuples, pg_stat_get_live_tuples(leaf.oid)))::float8 AS rows
  FROM (:leaves) leaf
  HAVING bool_and(leaf.relkind IN ('r', 'm'))) size
WHERE c.relname = ANY ($1::name[]) AND NOT row_security_active(c.oid)
