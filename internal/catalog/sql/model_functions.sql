-- The functions that the role may call in a query, without those of the system and of extensions.
SELECT p.oid, n.nspname, p.proname,
       coalesce((SELECT left(description, :max_text) FROM pg_catalog.pg_description
                 WHERE objoid = p.oid AND classoid = p.tableoid AND objsubid = 0), '')
FROM pg_catalog.pg_proc p JOIN usable_schemas n ON n.oid = p.pronamespace AND NOT n.internal
WHERE p.oid >= 16384 AND p.prokind <> 'p' AND has_function_privilege(p.oid, 'EXECUTE')
  AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype, 'internal'::regtype, 'void'::regtype)
  AND (p.provolatile <> 'v' OR (SELECT lanname IN ('sql', 'plpgsql') FROM pg_catalog.pg_language WHERE oid = p.prolang))
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend d WHERE d.classid = p.tableoid AND d.objid = p.oid AND d.deptype IN ('e', 'i') OFFSET 0)
ORDER BY p.oid
