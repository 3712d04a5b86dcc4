-- Every listed table with its readable columns, quoted.
SELECT c.oid, c.relnamespace IN (SELECT oid FROM usable_schemas WHERE internal),
       c.relkind = 'r' AND c.relhassubclass, c.relrowsecurity AND row_security_active(c.oid),
       c.relkind IN ('r', 'p', 'm') AND c.relispopulated
         AND (NOT c.relhassubclass OR NOT EXISTS (SELECT FROM (:leaves) leaf WHERE leaf.relkind = 'f')),
       coalesce(c.nspname, ''), c.relname, c.kind, format('%I.%I', coalesce(c.nspname, ''), c.relname), coalesce(pg_table_is_visible(c.oid), false),
       coalesce((:estimate), CASE WHEN NOT c.relrowsecurity THEN nullif(pg_stat_get_live_tuples(c.oid), 0) END, -1),
       a.names, a.types
FROM (SELECT *, has_table_privilege(oid, 'SELECT') AS whole FROM listed ORDER BY oid) c, LATERAL (
  SELECT array_agg(quote_ident(attname)) AS names, array_agg(atttypid) AS types
  FROM (SELECT attname, atttypid FROM pg_catalog.pg_attribute
        -- A right on the whole table saves asking of each column.
        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND (c.whole OR has_column_privilege(attrelid, attnum, 'SELECT'))
        ORDER BY attnum) ordered) a
