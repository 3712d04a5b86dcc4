-- The functions whose names are one of $1, which is in lower case, in any letter case.
SELECT oid, nspname, proname, visible, sql, CASE prokind WHEN 'a' THEN 'aggregate' WHEN 'w' THEN 'window' ELSE '' END,
       coalesce(:left(pg_get_function_arguments(oid), 16000), ''), coalesce(:left(pg_get_function_result(oid), 16000), ''), comment
FROM (:callable) p
WHERE lower(proname) = ANY ($1::text[]) OR proname ~ '[^ -~]'
ORDER BY nspname, proname, pronargs, oid
