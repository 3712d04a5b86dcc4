-- The comments of relations, and then those of the columns that the role can read.
SELECT objoid, objsubid > 0, :left(description, :max_text)
FROM pg_catalog.pg_description
WHERE classoid = 'pg_catalog.pg_class'::regclass AND (objsubid = 0 OR has_column_privilege(objoid, objsubid::int2, 'SELECT'))
ORDER BY objsubid > 0, objoid
