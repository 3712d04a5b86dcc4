-- The listed tables of schema $1, or with '' of every schema that is not internal: $3 of them from offset $2.
SELECT c.oid, page.nspname, c.relname, c.kind, coalesce(c.comment, ''), (:estimate), page.total
FROM (
  SELECT oid, nspname, relname, count(*) OVER () AS total
  FROM listed
  WHERE relnamespace = ANY (ARRAY(SELECT oid FROM usable_schemas WHERE nspname = $1::text OR $1 = '' AND NOT internal))
  ORDER BY nspname, relname
  OFFSET $2 LIMIT $3) page, LATERAL (SELECT * FROM readable WHERE oid = page.oid OFFSET 0) c
ORDER BY page.nspname, page.relname
