-- Each type but those of tables' rows, with the type under any domains and whether that is a string or an enum.
WITH RECURSIVE based (oid, base, under) AS (
  SELECT oid, oid, typbasetype FROM pg_catalog.pg_type WHERE typtype <> 'c' AND (typelem = 0 OR oid < 10000 OR
    (SELECT element.typtype <> 'c' FROM pg_catalog.pg_type element WHERE element.oid = pg_type.typelem))
  UNION ALL
  SELECT oid, under, (SELECT typbasetype FROM pg_catalog.pg_type t WHERE t.oid = under) FROM based WHERE under <> 0
)
SELECT oid, coalesce(format_type(base, NULL), ''),
       coalesce((SELECT typcategory IN ('S', 'E') FROM pg_catalog.pg_type t WHERE t.oid = base), false)
FROM based
WHERE under = 0
