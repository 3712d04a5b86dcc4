-- What Vet judges those functions by. An aggregate's source is the calls of its parts.
SELECT version, proname::text, reason,
       CASE WHEN reason <> 'body' THEN ''
            WHEN prokind = 'a' THEN (
              SELECT string_agg(quote_ident(part.proname) || '()', ', ') FROM pg_catalog.pg_aggregate a, pg_catalog.pg_proc part
              WHERE a.aggfnoid = f.oid AND part.oid = ANY (ARRAY[
                a.aggtransfn, a.aggfinalfn, a.aggcombinefn, a.aggmtransfn, a.aggminvtransfn, a.aggmfinalfn]::oid[]))
            WHEN prosrc = '' THEN pg_get_functiondef(f.oid)
            ELSE prosrc END || E'\n;' || coalesce(pg_get_expr(proargdefaults, 0), ''),
       -- A table's name counts as text, and so does any type that is not known to be something else.
       EXISTS (SELECT FROM pg_catalog.pg_type t, pg_catalog.pg_type element
               WHERE t.oid = ANY (proargtypes) AND element.oid = CASE t.typcategory WHEN 'A' THEN t.typelem ELSE t.oid END
                 AND (element.typcategory NOT IN ('B', 'D', 'E', 'G', 'I', 'N', 'R', 'T', 'V') OR element.typname = 'regclass')
                 AND element.typoutput::text !~ '(^|\.)(uuid|geometry|geography|vector)_out$'),
       -- A SET clause for search_path or work_mem is good practice. One for a role or an application's setting is not.
       EXISTS (SELECT FROM unnest(proconfig) setting
               WHERE setting ~* '^(role=|session_authorization=|(?!plpgsql\.|pg_trgm\.|hnsw\.|ivfflat\.|timescaledb\.)[^=]*\.)')
FROM (:functions) f
