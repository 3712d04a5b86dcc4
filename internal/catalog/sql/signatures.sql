-- The functions named in $1, those on the search path first.
SELECT proname, nspname, visible, concat(sql, '(', :left(pg_get_function_arguments(oid), 1000), ')') AS signature
FROM (:callable) p
WHERE proname = ANY ($1::name[])
ORDER BY visible DESC, pronargs, signature
