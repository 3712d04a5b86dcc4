-- key_sample.sql for a target with no unique index, of which only the first rows are read. It also counts those rows
-- and their distinct values, and tells whether there are more.
WITH target AS MATERIALIZED (SELECT :target_columns FROM :target t LIMIT 10001)
SELECT pg_catalog.count(*),
       pg_catalog.count(*) FILTER (WHERE ((:source_columns) OPERATOR(pg_catalog.=) ANY (SELECT * FROM target)) IS NOT TRUE),
       (SELECT pg_catalog.count(*) FROM target t WHERE (:target_columns) IS NOT NULL),
       (SELECT pg_catalog.count(*) FROM (SELECT DISTINCT * FROM target) t),
       (SELECT pg_catalog.count(*) FROM target) OPERATOR(pg_catalog.>) 10000
FROM (SELECT DISTINCT * FROM (SELECT :source_columns FROM :source s LIMIT 500) s WHERE (:source_columns) IS NOT NULL) s
