package db

// An operator or a function in one of the role's schemas can win over PostgreSQL's own, by accident as with intarray's,
// or by design to blind the function check. So our own SQL is parsed with only pg_catalog on the search path. It then
// runs with the role's path, which decides what a name means to the caller and how it prints.
var (
	rememberPath = step{
		sql:   "SELECT pg_catalog.set_config('pgreadonly.search_path', pg_catalog.current_setting('search_path'), true)",
		reuse: true,
	}
	pinPath = step{sql: "SET LOCAL search_path = " + ownPath, reuse: true}
)

const ownPath = "pg_catalog, pg_temp"

// PostgreSQL evaluates a condition that involves no column before it reads any row.
const restorePath = "\n) AS own WHERE (SELECT set_config('search_path', current_setting('pgreadonly.search_path'), true)) IS NOT NULL"

// unshadowed returns the steps that run our own queries in that way.
func unshadowed(queries ...step) []step {
	steps := append(make([]step, 0, 1+2*len(queries)), rememberPath)
	for _, query := range queries {
		query.sql = "SELECT * FROM (" + query.sql + restorePath
		steps = append(steps, pinPath, query)
	}
	return steps
}
