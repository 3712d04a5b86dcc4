-- How many values a sample of a key's source has, and how many of them its indexed target lacks. It is parsed with the
-- role's search path, so each name is qualified.
SELECT pg_catalog.count(*),
       pg_catalog.count(*) FILTER (WHERE NOT EXISTS (
         SELECT FROM :target t WHERE (:target_columns) OPERATOR(pg_catalog.=) (:source_columns) OFFSET 0)),
       0, 0, false
FROM (SELECT DISTINCT * FROM (SELECT :source_columns FROM :source s LIMIT 500) s WHERE (:source_columns) IS NOT NULL) s
