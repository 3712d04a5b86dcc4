-- Reading a sequence takes a weak lock that lasts until the transaction ends. So that these cannot fill the server's
-- lock table, one transaction reads those after $3 that fit in an eighth of it, and skips any for which it would wait.
WITH batch_size AS (
  SELECT current_setting('max_locks_per_transaction')::int * current_setting('max_connections')::int / 8 AS size
),
batch AS (
  SELECT s.*, c.name, CASE
    WHEN NOT has_sequence_privilege(c.oid, 'SELECT, USAGE') THEN 'sequences-closed'
    WHEN c.relpersistence = 'u' AND (SELECT standby FROM context) THEN 'sequences-unlogged'
    WHEN c.oid IN (SELECT relation FROM pg_locks
                   WHERE database = (SELECT database FROM context) AND mode ~ '^(Share|ShareRowExclusive|Exclusive|AccessExclusive)Lock')
      THEN 'sequences-locked' END AS obstacle
  FROM pg_sequence s, LATERAL (SELECT oid, name, relpersistence FROM relations WHERE oid = s.seqrelid AND relpersistence <> 't' OFFSET 0) AS c
  WHERE s.seqrelid > $3::oid
  ORDER BY s.seqrelid LIMIT (SELECT size FROM batch_size)
),
positions AS MATERIALIZED (
  SELECT *, pg_sequence_last_value(seqrelid) AS last_value FROM batch WHERE obstacle IS NULL
),
ranges AS MATERIALIZED (
  SELECT s.*, fed.*, greatest(s.seqmin, -fed.column_max - 1) AS low, least(s.seqmax, fed.column_max) AS high
  FROM positions s LEFT JOIN LATERAL (
    -- The narrowest column that owns the sequence or has it in its default.
    SELECT a.*, CASE
             WHEN 'int2'::regtype IN (atttypid, base) THEN 32767 WHEN 'int4'::regtype IN (atttypid, base) THEN 2147483647
             -- A numeric's modifier holds its precision and its scale.
             WHEN atttypid = 'numeric'::regtype THEN 10::numeric ^ ((nullif(atttypmod, -1) - 4 >> 16) - (atttypmod - 4 & 1023)) - 1
           END AS column_max
    FROM (
      SELECT refobjid, refobjsubid
      FROM (SELECT refobjid, refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = s.seqrelid OFFSET 0) AS owner
      WHERE refobjsubid > 0
      UNION
      SELECT d.adrelid, d.adnum
      FROM (SELECT classid, objid FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = s.seqrelid OFFSET 0) AS dependent,
           LATERAL (SELECT adrelid, adnum FROM pg_attrdef WHERE oid = objid AND tableoid = classid OFFSET 0) AS d
    ) AS used (relid, attnum), LATERAL (
      SELECT attrelid, attname, atttypid, atttypmod, attinhcount,
             (SELECT typbasetype FROM pg_type WHERE atttypid >= 16384 AND oid = atttypid) AS base
      FROM pg_attribute WHERE attrelid = used.relid AND attnum = used.attnum OFFSET 0
    ) AS a
    ORDER BY column_max, attinhcount LIMIT 1
  ) AS fed ON true
),
usage AS NOT MATERIALIZED (
  SELECT *, json_build_object('column', table_name || '.' || column_name, 'column_type', format_type(atttypid, atttypmod),
                              -- As in every result, a number of over 15 digits is a string.
                              'last_value', CASE WHEN abs(last_value::numeric) < 1e15 THEN to_json(last_value) ELSE to_json(last_value::text) END,
                              'limit', CASE WHEN abs(bound) < 1e15 THEN to_json(bound::bigint) ELSE to_json(bound::text) END,
                              'percent_used', trunc(percent, 1)) AS figures,
         bound <> CASE WHEN seqincrement > 0 THEN seqmax ELSE seqmin END AS column_is_narrower
  FROM ranges, LATERAL (
    SELECT (SELECT name FROM tables WHERE oid = attrelid) AS table_name, quote_ident(attname) AS column_name,
           CASE WHEN seqincrement > 0 THEN high ELSE low END AS bound,
           100 * CASE WHEN seqincrement > 0 THEN coalesce(last_value, seqstart) - low ELSE high - coalesce(last_value, seqstart) END
             / greatest(high - low, 1) AS percent
  ) AS range
)
SELECT CASE WHEN percent < 90 THEN 'warning' ELSE 'critical' END, 'sequence-near-limit', percent, name, figures, NULL::text,
       concat_ws(' ',
         CASE WHEN column_max <= greatest(high, -low) THEN coalesce(
           'ALTER TABLE ' || table_name || ' ALTER COLUMN ' || column_name || ' TYPE bigint;',
           format('SELECT %s::regclass AS table_to_widen;', attrelid)) END,
         CASE WHEN NOT column_is_narrower THEN
           format('ALTER SEQUENCE %s AS bigint NO %s;', name, CASE WHEN seqincrement > 0 THEN 'MAXVALUE' ELSE 'MINVALUE' END) END)
FROM usage WHERE percent >= 75 AND (NOT seqcycle OR column_is_narrower)
UNION ALL
SELECT 'detail', 'sequences', percent, name, figures, NULL, NULL FROM usage WHERE $2
UNION ALL
SELECT 'unchecked', obstacle, count(*), NULL, NULL, NULL, NULL FROM batch WHERE obstacle IS NOT NULL GROUP BY obstacle
UNION ALL
SELECT 'next', 'batch', 1, max(seqrelid)::text, NULL, NULL, NULL FROM batch HAVING count(*) = (SELECT size FROM batch_size)
