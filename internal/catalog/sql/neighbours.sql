-- Relations $1 as far as the role can read them, and one listed relation that is newer than $2 if there is any.
SELECT c.oid, c.oid::regclass::text, ARRAY(SELECT attname::text FROM readable_columns WHERE attrelid = c.oid ORDER BY attnum)
FROM readable c
WHERE c.oid = ANY ($1::oid[])
UNION ALL
(SELECT oid, '', '{}' FROM listed WHERE oid > $2::oid ORDER BY oid LIMIT 1)
