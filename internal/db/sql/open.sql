SELECT pg_catalog.pg_backend_pid(),
       pg_catalog.set_config('statement_timeout', $1, true),
       pg_catalog.set_config('lock_timeout', $2, true),
       pg_catalog.set_config('application_name', $3, true)
