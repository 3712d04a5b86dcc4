-- An expression: about how many rows relation c has, or NULL. It takes no lock, as pg_relation_size would.
-- Under row security the estimate would count rows that the role cannot see.
CASE WHEN c.relrowsecurity AND row_security_active(c.oid) THEN NULL
     -- A part that was never analysed makes the sum unknown, unless the statistics have seen no row in it.
     WHEN c.relhassubclass THEN (
       SELECT sum(reltuples::bigint) FILTER (WHERE reltuples >= 0) FROM (:leaves) leaf
       HAVING bool_and(reltuples > 0 OR relkind <> 'f' AND pg_stat_get_live_tuples(leaf.oid) = 0))::bigint
     -- Before PostgreSQL 14 a table that was never analysed says 0.
     WHEN c.reltuples > 0 OR c.reltuples = 0 AND current_setting('server_version_num')::int >= 140000 THEN c.reltuples::bigint END
