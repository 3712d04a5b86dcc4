-- The functions that are of use in a query, without those of the system and of extensions.
SELECT oid, nspname, proname, comment
FROM (:callable) p
WHERE oid >= 16384 AND NOT internal AND prorettype <> 'void'::regtype
  AND (provolatile <> 'v' OR (SELECT lanname IN ('sql', 'plpgsql') FROM pg_catalog.pg_language WHERE oid = p.prolang))
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend d WHERE d.classid = p.catalog AND d.objid = p.oid AND d.deptype IN ('e', 'i') OFFSET 0)
ORDER BY oid
