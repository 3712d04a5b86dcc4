-- One branch of a profile: the figures of one column of the sample. It is parsed with the role's search path, which
-- a view's functions may need, so each name is qualified.
SELECT * FROM (
 WITH counted (value, n) AS (SELECT :column, pg_catalog.count(*) FROM sample GROUP BY 1),
 stored AS NOT MATERIALIZED (SELECT * FROM counted WHERE value IS NOT NULL),
 delimited AS (SELECT * FROM stored WHERE :is_text AND :whole OPERATOR(pg_catalog.~) '[,;|]' COLLATE "C")
 SELECT coalesce(pg_catalog.sum(n), 0)::bigint, coalesce(pg_catalog.sum(n) FILTER (WHERE value IS NULL), 0)::bigint, pg_catalog.count(value),
        coalesce(pg_catalog.bool_or(:may_be_cut AND pg_catalog.length(:whole) OPERATOR(pg_catalog.>) :max_length), false),
        (SELECT :shown FROM (SELECT value FROM stored WHERE :has_order ORDER BY value LIMIT 1) first) COLLATE "C",
        (SELECT :shown FROM (SELECT value FROM stored WHERE :has_order ORDER BY value DESC LIMIT 1) last) COLLATE "C",
        (SELECT pg_catalog.json_agg(commonest) FROM (
           SELECT :shown AS text, n AS rows FROM (SELECT * FROM stored ORDER BY n DESC, value LIMIT :max_listed) top) commonest),
        (SELECT pg_catalog.json_agg(keys) FROM (
           SELECT key AS text, pg_catalog.count(*) AS rows, pg_catalog.count(*) OVER () AS among
           FROM sample, pg_catalog.unnest(:keys) key WHERE :is_document GROUP BY key ORDER BY 2 DESC, key COLLATE "C" LIMIT :max_listed) keys),
        (SELECT coalesce(pg_catalog.sum(n), 0)::bigint FROM delimited),
        ARRAY(SELECT :whole COLLATE "C" FROM (SELECT value FROM delimited ORDER BY n DESC LIMIT :max_listed) top)
 FROM counted) figures
