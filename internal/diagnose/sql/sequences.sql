-- Reading a sequence takes a weak lock that lasts until the transaction ends. So that these cannot fill the server's
-- lock table, one transaction reads those after $3 that fit in a quarter of it, and skips any for which it would wait.
WITH batch_size AS (
  SELECT current_setting('max_locks_per_transaction')::int * current_setting('max_connections')::int / 4 AS size
),
batch AS (
  SELECT s.*, c.name, CASE
    WHEN NOT has_sequence_privilege(c.oid, 'SELECT, USAGE') THEN 'sequences-closed'
    WHEN c.relpersistence = 'u' AND pg_is_in_recovery() THEN 'sequences-unlogged'
    WHEN c.oid IN (SELECT relation FROM pg_locks
                   WHERE database = (SELECT database FROM rights) AND mode ~ '^(Share|ShareRowExclusive|Exclusive|AccessExclusive)Lock')
      THEN 'sequences-locked' END AS obstacle
  FROM pg_sequence s, LATERAL (SELECT * FROM relations WHERE oid = s.seqrelid AND relpersistence <> 't' OFFSET 0) AS c
  WHERE s.seqrelid > $3::oid
  ORDER BY s.seqrelid LIMIT (SELECT size FROM batch_size)
),
positions AS MATERIALIZED (
  SELECT s.*, pg_sequence_last_value(s.seqrelid) AS last_value, fed.*,
         greatest(s.seqmin, -fed.column_max - 1)::numeric AS low, least(s.seqmax, fed.column_max)::numeric AS high
  FROM batch s LEFT JOIN LATERAL (
    -- The narrowest column that owns the sequence or has it in its default.
    SELECT t.name AS table_name, quote_ident(a.attname) AS column_name, format_type(a.atttypid, a.atttypmod) AS column_type,
           CASE (SELECT coalesce(nullif(typbasetype, 0), oid) FROM pg_type WHERE oid = a.atttypid)::regtype
             WHEN 'int2'::regtype THEN 32767 WHEN 'int4'::regtype THEN 2147483647
             -- A numeric's modifier holds its precision and its scale.
             WHEN 'numeric'::regtype THEN 10::numeric ^ ((nullif(a.atttypmod, -1) - 4 >> 16) - (a.atttypmod - 4 & 1023)) - 1
           END AS column_max
    FROM (
      SELECT refobjid, refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = s.seqrelid AND refobjsubid > 0
      UNION ALL
      SELECT d.adrelid, d.adnum FROM pg_depend, LATERAL (SELECT * FROM pg_attrdef WHERE oid = objid OFFSET 0) AS d
      WHERE refclassid = 'pg_class'::regclass AND refobjid = s.seqrelid AND classid = 'pg_attrdef'::regclass
    ) AS used (relid, attnum),
    LATERAL (SELECT atttypid, atttypmod, attname FROM pg_attribute WHERE attrelid = used.relid AND attnum = used.attnum OFFSET 0) AS a,
    LATERAL (SELECT CASE WHEN visible THEN name END AS name, relispartition FROM relations WHERE oid = used.relid OFFSET 0) AS t
    ORDER BY column_max, t.relispartition LIMIT 1
  ) AS fed ON true
  WHERE s.obstacle IS NULL
),
usage AS (
  SELECT *, json_build_object('column', table_name || '.' || column_name, 'column_type', column_type,
                              -- As in every result, a number of over 15 digits is a string.
                              'last_value', CASE WHEN abs(last_value::numeric) < 1e15 THEN to_json(last_value) ELSE to_json(last_value::text) END,
                              'limit', CASE WHEN abs(bound) < 1e15 THEN to_json(bound::bigint) ELSE to_json(bound::text) END,
                              'percent_used', trunc(percent, 1)) AS figures,
         bound <> CASE WHEN seqincrement > 0 THEN seqmax ELSE seqmin END AS column_is_narrower
  FROM positions, LATERAL (
    SELECT CASE WHEN seqincrement > 0 THEN high ELSE low END AS bound,
           100 * CASE WHEN seqincrement > 0 THEN last_value - low ELSE high - last_value END / greatest(high - low, 1) AS percent
  ) AS range
)
SELECT CASE WHEN percent < 90 THEN 'warning' ELSE 'critical' END, 'sequence-near-limit', percent, name, figures, NULL::text,
       concat_ws(' ',
         CASE WHEN column_max <= greatest(high, -low) THEN 'ALTER TABLE ' || table_name || ' ALTER COLUMN ' || column_name || ' TYPE bigint;' END,
         CASE WHEN NOT column_is_narrower OR table_name IS NULL THEN
           format('ALTER SEQUENCE %s AS bigint NO %s;', name, CASE WHEN seqincrement > 0 THEN 'MAXVALUE' ELSE 'MINVALUE' END) END)
FROM usage WHERE percent >= 75 AND (NOT seqcycle OR column_is_narrower)
UNION ALL
SELECT 'detail', 'sequences', coalesce(percent, -1), name, figures, NULL, NULL FROM usage
UNION ALL
SELECT 'unchecked', obstacle, count(*), NULL, NULL, NULL, NULL FROM batch WHERE obstacle IS NOT NULL GROUP BY obstacle
UNION ALL
SELECT 'next', 'sequences', 1, max(seqrelid)::text, NULL, NULL, NULL FROM batch HAVING count(*) = (SELECT size FROM batch_size)
