-- The schemas of extensions that the role's columns use, and that it cannot use or does not search.
WITH lacking AS MATERIALIZED (
  SELECT oid, has_schema_privilege(oid, 'USAGE') AS usable, path
  FROM pg_namespace, (SELECT reset_val FROM pg_settings WHERE name = 'search_path') AS login (path)
  WHERE oid IN (SELECT extnamespace FROM pg_extension) AND nspname <> 'pg_catalog'
    AND NOT (has_schema_privilege(oid, 'USAGE') AND ARRAY[nspname::text, quote_ident(nspname)] && regexp_split_to_array(path, '\s*,\s*'))
)
SELECT CASE WHEN usable THEN 'extension-not-searched' ELSE 'extension-not-usable' END, quote_ident(nspname),
       CASE WHEN usable THEN format('ALTER ROLE %I IN DATABASE %I SET search_path = %s, %s;', session_user, current_database(), path,
                                    string_agg(quote_ident(nspname), ', ') OVER (PARTITION BY usable))
            ELSE format('GRANT USAGE ON SCHEMA %I TO %I;', nspname, current_user) END
FROM ({extensions}) AS used JOIN lacking USING (oid)
-- Most databases stop here, before any column is looked at.
WHERE EXISTS (TABLE lacking)
