-- Definitions that may name a column are shown only to a role that can read the whole relation.
SELECT c.oid,
       coalesce(CASE WHEN c.relkind = 'p' AND has_table_privilege(c.oid, 'SELECT') THEN :left(pg_get_partkeydef(c.oid), 16000) END, ''),
       CASE WHEN c.relkind = 'p' THEN (SELECT count(*) FROM (:leaves) leaf) END,
       coalesce((SELECT (SELECT parent.oid::regclass::text FROM readable parent WHERE parent.oid = i.inhparent)
                 FROM pg_catalog.pg_inherits i WHERE c.relispartition AND i.inhrelid = c.oid), ''),
       coalesce(:left(pg_get_expr(c.relpartbound, c.oid), 16000), ''),
       ARRAY(SELECT parent.oid::regclass::text
             FROM pg_catalog.pg_inherits i, LATERAL (SELECT oid FROM readable WHERE oid = i.inhparent OFFSET 0) parent
             WHERE NOT c.relispartition AND i.inhrelid = c.oid ORDER BY i.inhseqno),
       ARRAY(SELECT child.oid::regclass::text
             FROM pg_catalog.pg_inherits i, LATERAL (SELECT oid FROM readable WHERE oid = i.inhrelid OFFSET 0) child
             WHERE c.relkind <> 'p' AND i.inhparent = c.oid ORDER BY i.inhrelid LIMIT $2),
       row_security_active(c.oid), NOT c.relispopulated
FROM readable c
WHERE c.oid = ANY ($1::oid[])
