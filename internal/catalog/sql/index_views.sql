-- The views that stand in for tables which the role cannot read, if their first rows are cheap and harmless to read:
-- they sort and group nothing, filter no large table, and call only those of PostgreSQL's functions that have no effect.
-- With each, whether its rows may change without a commit, and the names of the columns that it reads.
SELECT r.ev_class, tables.row_security OR functions.stable OR strpos(tree, '{SQLVALUEFUNCTION') > 0, tables.columns
FROM pg_catalog.pg_rewrite r, LATERAL (
  SELECT bool_or(c.relrowsecurity) AS row_security, max(size.rows) AS rows, array_remove(array_agg(
           (SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum = d.refobjsubid)), NULL) AS columns
  FROM (SELECT * FROM pg_catalog.pg_depend WHERE classid = r.tableoid AND objid = r.oid OFFSET 0) d,
       LATERAL (SELECT * FROM pg_catalog.pg_class WHERE tableoid = d.refclassid AND oid = d.refobjid AND oid <> r.ev_class OFFSET 0) c,
       LATERAL (SELECT sum(reltuples) AS rows, bool_and(relkind IN ('r', 'm')) AS stored FROM (:leaves) leaf) size
  HAVING bool_and(size.stored) AND bool_or((SELECT true FROM readable WHERE oid = c.oid) IS NULL)) tables,
LATERAL (SELECT r.ev_action::text AS tree, tables.rows OFFSET 0) stored, LATERAL (
  SELECT coalesce(bool_or(p.provolatile = 's'), false) AS stable
  FROM regexp_matches(tree, 'funcid (\d+)', 'g') id, LATERAL (SELECT * FROM pg_catalog.pg_proc WHERE oid = id[1]::oid OFFSET 0) p
  HAVING bool_or(p.provolatile = 'v' OR p.oid >= 16384) IS NOT TRUE) functions
WHERE r.oid >= 16384 AND r.rulename = '_RETURN' AND (SELECT relkind = 'v' FROM readable WHERE oid = r.ev_class)
  AND tree !~ ':has(Aggs|WindowFuncs|TargetSRFs) true|:((sort|group|distinct)Clause|cteList|functions) \(|:setOperations \{'
  AND (stored.rows <= 1000000 OR strpos(tree, ':quals {') = 0 AND tree !~ ':fromlist \(\{RANGETBLREF :rtindex \d+\} \{')
