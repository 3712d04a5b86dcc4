WITH recorded AS (
  SELECT * FROM :schema.pg_stat_statements WHERE dbid = (SELECT database FROM context)
),
statements AS (
  SELECT queryid, 'query ' || queryid AS object, min(left(query, 2000)) AS query,
         sum(calls) AS calls, sum(total_exec_time) AS total,
         json_build_object('calls', sum(calls), 'total_ms', round(sum(total_exec_time)::numeric),
           'mean_ms', round(sum(total_exec_time)::numeric / sum(calls), 2), 'rows', sum(rows),
           'blocks_read', sum(shared_blks_read), 'temp_blocks', sum(temp_blks_written)) AS figures
  FROM recorded
  WHERE queryid IS NOT NULL AND calls > 0
    -- What our own role reads from the catalog, and the transaction round it, is this program's doing.
    AND NOT (pg_get_userbyid(userid) IN (current_user, session_user) AND query ~ 'pg_catalog\.|FROM pg_|^(BEGIN|SET|ROLLBACK)')
  GROUP BY queryid
)
SELECT CASE WHEN total < 5000 * calls THEN 'notice' ELSE 'warning' END, 'slow-query', total, object, figures, query,
       format('SELECT query FROM %s.pg_stat_statements WHERE queryid = %s;', $3::text, queryid)
FROM statements WHERE calls >= 3 AND total >= 250 * calls
UNION ALL
SELECT 'detail', 'queries', total, object, figures, query, NULL FROM statements
UNION ALL
SELECT 'unchecked', 'statements-hidden', count(*), NULL, NULL, NULL, NULL
FROM recorded WHERE queryid IS NULL HAVING NOT (SELECT monitor FROM context)
