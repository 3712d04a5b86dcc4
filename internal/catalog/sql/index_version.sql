-- A snapshot, and a fingerprint of all that the role's index is built from: "tables/columns". While the snapshot is
-- still $1 the fingerprint is still $2, and no catalog is read. Unless $3, the columns are read only if the rest changed.
-- A changed row has a new xmin. Only age() reads it quickly, and the mask makes the sum the same at any time.
-- Users' objects have OIDs from 16384.
SELECT snapshot, CASE WHEN snapshot = $1 THEN $2 ELSE (
  SELECT CASE WHEN NOT $3 AND starts_with($2, tables) THEN $2 ELSE tables || (
    SELECT concat(count(*), ':', (sum(age(xmin)) - count(*) * age('3'::xid)) & 4294967295)
    FROM pg_catalog.pg_attribute WHERE attrelid >= 16384 AND attnum > 0 AND attrelid NOT IN (
      SELECT oid FROM pg_catalog.pg_class WHERE relpersistence = 't')) END
  FROM (
    SELECT concat_ws(' ', current_schemas(false),
      (SELECT md5(string_agg(concat(oid, ':', rolsuper, rolbypassrls), ' ' ORDER BY oid))
       FROM pg_catalog.pg_roles WHERE pg_has_role(oid, 'USAGE')),
      (SELECT sum(xmin::text::bigint + oid::bigint) FROM pg_catalog.pg_namespace WHERE NOT starts_with(nspname, 'pg_')),
      count(*), (sum(age(xmin)) - count(*) * age('3'::xid)) & 4294967295, '/') AS tables
    FROM (
      -- The cast keeps this from going through an index, which takes twice as long.
      SELECT xmin FROM pg_catalog.pg_class WHERE oid::bigint >= 16384 AND relpersistence <> 't'
      UNION ALL SELECT xmin FROM pg_catalog.pg_constraint WHERE contype = 'f'
      UNION ALL SELECT xmin FROM pg_catalog.pg_description WHERE objoid >= 16384
      UNION ALL SELECT xmin FROM pg_catalog.pg_rewrite WHERE oid >= 16384
      UNION ALL SELECT xmin FROM pg_catalog.pg_proc WHERE oid >= 16384) changed
    OFFSET 0) fingerprint) END
FROM :snapshot AS snapshot
