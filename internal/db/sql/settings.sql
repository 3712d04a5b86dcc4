-- The settings that the clean-up, the tokenizer and the value encoder rely on. They last for the session if $1 is this
-- backend's process ID, and otherwise for the transaction.
-- Plain ISO keeps the database's day and month order for input.
SELECT pg_catalog.set_config('default_transaction_read_only', 'on', is_local),
       pg_catalog.set_config('standard_conforming_strings', 'on', is_local),
       pg_catalog.set_config('DateStyle', 'ISO', is_local),
       pg_catalog.set_config('IntervalStyle', 'postgres', is_local),
       pg_catalog.set_config('bytea_output', 'hex', is_local),
       pg_catalog.set_config('extra_float_digits', '1', is_local)
FROM (SELECT pg_catalog.pg_backend_pid() OPERATOR(pg_catalog.<>) $1::bigint) AS scope (is_local)
