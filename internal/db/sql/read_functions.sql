-- What Vet judges those functions by. An aggregate's source is the calls of its parts.
SELECT version, proname::text, reason,
       CASE WHEN reason <> 'body' THEN ''
            WHEN prokind = 'a' THEN (
              SELECT string_agg(quote_ident(part.proname) || '()', ', ') FROM pg_catalog.pg_aggregate a, pg_catalog.pg_proc part
              WHERE a.aggfnoid = f.oid AND part.oid = ANY (ARRAY[
                a.aggtransfn, a.aggfinalfn, a.aggcombinefn, a.aggmtransfn, a.aggminvtransfn, a.aggmfinalfn]::oid[]))
            WHEN prosrc = '' THEN pg_get_functiondef(f.oid)
            ELSE prosrc END || E'\n;' || coalesce(pg_get_expr(proargdefaults, 0), ''),
       -- A table's name counts as text, and so does any type or part of a type that is not known to be something else.
       (WITH RECURSIVE taken (oid) AS (
          SELECT unnest(proargtypes)
          UNION
          SELECT unnest(ARRAY[t.typbasetype, CASE t.typcategory WHEN 'A' THEN t.typelem END]
                        || ARRAY(SELECT atttypid FROM pg_catalog.pg_attribute WHERE attrelid = t.typrelid AND attnum > 0))
          FROM taken JOIN pg_catalog.pg_type t USING (oid))
        SELECT count(*) > 0 FROM taken JOIN pg_catalog.pg_type t USING (oid)
        WHERE t.typtype <> 'd' AND (t.typcategory NOT IN ('A', 'B', 'C', 'D', 'E', 'G', 'I', 'N', 'R', 'T', 'V') OR t.typname = 'regclass')
          AND t.typname NOT IN ('uuid', 'geometry', 'geography', 'raster', 'vector')),
       -- A SET clause for search_path or work_mem is good practice. One for a role or an application's setting is not.
       EXISTS (SELECT FROM unnest(proconfig) setting
               WHERE setting ~* '^(role=|session_authorization=|(?!plpgsql\.|pg_trgm\.|hnsw\.|ivfflat\.|timescaledb\.)[^=]*\.)')
FROM (:functions) f
