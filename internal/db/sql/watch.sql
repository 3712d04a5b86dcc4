-- Those of backends $1 that are in a transaction, and whether another session waits for one of their locks.
WITH locks AS MATERIALIZED (SELECT pid, granted FROM pg_catalog.pg_locks)
SELECT DISTINCT pid, pid IN (SELECT unnest(pg_blocking_pids(waiter.pid)) FROM locks waiter WHERE NOT waiter.granted)
FROM locks
WHERE pid = ANY ($1::integer[]) AND pid <> pg_backend_pid()
