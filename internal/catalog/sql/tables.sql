-- The listed tables of schema $1, or with '' of every schema that is not internal: $3 of them from offset $2.
SELECT c.oid, c.nspname, c.relname, c.kind, coalesce(c.comment, ''), (:estimate), c.total
FROM (
  SELECT *, count(*) OVER () AS total
  FROM listed
  WHERE relnamespace IN (SELECT oid FROM usable_schemas WHERE nspname = $1::text OR $1 = '' AND NOT internal)
  ORDER BY nspname, relname
  OFFSET $2 LIMIT $3) c
