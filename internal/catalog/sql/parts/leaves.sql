-- A subquery: the tables that store the rows which a query on relation c reads, partitions and inheritance children
-- alike. pg_partition_tree would lock each of them.
WITH RECURSIVE tree (oid, relkind, relhassubclass, reltuples, relpages) AS (
  SELECT c.oid, c.relkind, c.relhassubclass, c.reltuples, c.relpages
  UNION
  SELECT child.*
  FROM tree, LATERAL (
    SELECT p.oid, p.relkind, p.relhassubclass, p.reltuples, p.relpages
    FROM pg_catalog.pg_inherits i, LATERAL (SELECT * FROM pg_catalog.pg_class p WHERE p.oid = i.inhrelid OFFSET 0) p
    WHERE i.inhparent = tree.oid OFFSET 0) child
  WHERE tree.relhassubclass
)
SELECT * FROM tree WHERE relkind <> 'p'
