-- A row for each view among names $1. It raises "<<view>>" for one that needs vetting and is not among versions $2. One
-- that reads only users' tables with PostgreSQL's ordinary functions needs none. The pattern finds, in the stored query,
-- a catalog, another view, a user's function, set_config, and the functions behind pg_stat_activity and table_to_xml's family.
-- Any search path may apply, so all is qualified.
SELECT CASE
  WHEN (SELECT pg_catalog.concat(r.oid, ':', r.xmin) OPERATOR(pg_catalog.<>) ALL ($2::pg_catalog.text[])
          AND pg_catalog.replace(r.ev_action::pg_catalog.text, pg_catalog.concat(':relid ', c.oid, ' '), '') OPERATOR(pg_catalog.~)
              ':relid (\d{1,4} |\d+ (:inh \w+ )?:relkind [vm])|:(funcid|aggfnoid) (\d{5,}|1940|2022|2078|292[3-9]|293[0-8]) '
        FROM pg_catalog.pg_rewrite r
        WHERE r.ev_class OPERATOR(pg_catalog.=) c.oid AND r.rulename OPERATOR(pg_catalog.=) '_RETURN')
    AND (pg_catalog.pg_table_is_visible(c.oid)
         OR pg_catalog.parse_ident(c.relnamespace::pg_catalog.regnamespace::pg_catalog.text)::pg_catalog.name[] OPERATOR(pg_catalog.<@) $1)
  THEN pg_catalog.concat('<<view>>', c.relkind)::integer END
FROM pg_catalog.unnest((SELECT $1::pg_catalog.name[])) AS named, LATERAL (
  SELECT * FROM pg_catalog.pg_class
  WHERE relname OPERATOR(pg_catalog.=) named AND relkind OPERATOR(pg_catalog.=) ANY ('{v,m}') AND oid OPERATOR(pg_catalog.>=) 16384
  OFFSET 0) c
