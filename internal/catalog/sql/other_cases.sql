-- The names of readable relations that may be one of $1, which is in lower case, in another letter case. lower() folds
-- only the ASCII of a name, so the caller decides about the others.
SELECT DISTINCT c.relname
FROM readable c
WHERE lower(c.relname) = ANY ($1::text[]) OR c.relname ~ '[^ -~]'
