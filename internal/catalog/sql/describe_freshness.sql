-- Relations $1 and the first $3 listed relations that are newer than $2, as far as the role can read them.
SELECT c.oid, c.relname, c.oid::regclass::text, ARRAY(SELECT attname::text FROM readable_columns WHERE attrelid = c.oid ORDER BY attnum)
FROM (
  SELECT oid, relname FROM readable WHERE oid = ANY ($1::oid[])
  UNION ALL
  (SELECT oid, relname FROM listed WHERE oid > $2::oid ORDER BY oid LIMIT $3)) c
