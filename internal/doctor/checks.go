package doctor

// check words one kind of finding. The queries in checks/ say what it applies to.
type check struct {
	code  string
	fatal bool
	// problem follows the role's name, and has a %s for the names of what was found.
	problem string
	// fix is for a check whose query gives no commands.
	fix string
	// caution is an SQL comment that follows the query's commands.
	caution string
}

const (
	superuser        = "superuser"
	cannotBecome     = "cannot-become-role"
	privilegedCaller = "privileged-caller-role"
	unreadable       = "unreadable-tables"
	noTLS            = "no-tls"

	// Revoking by hand could break an application that shares the role, or relies on PUBLIC's rights.
	runSetup = "pgreadonly setup URL  # with an administrator's URL, then connect as the role that it makes"

	sharedRight   = " -- skip those you trust; a role that relied on the revoked grant needs one of its own"
	openOnPurpose = " -- skip what is meant to be open; running setup again closes them all"
)

// checks is in the order of the report.
var checks = []check{
	{code: superuser, fatal: true, fix: runSetup,
		problem: "%s is a superuser, so no grant limits it."},
	{code: "privileged-attribute", fatal: true,
		problem: "has %s."},
	{code: "privileged-membership", fatal: true,
		problem: "can act as a privileged role: %s."},
	{code: cannotBecome, fatal: true,
		problem: "cannot become %s, so those callers are refused."},
	{code: privilegedCaller, fatal: true, fix: "Give its callers an ordinary role, and REVOKE this one from the login role.",
		problem: "is refused: %s has an attribute such as BYPASSRLS, is predefined, or can reach the server's files."},
	{code: "can-change-identity", fatal: true, fix: "Drop each, or take the SET, set_config or dynamic SQL out of its function.",
		problem: "could change its role or its claims through %s."},
	{code: "owns-objects", fatal: true, fix: runSetup,
		problem: "can alter or drop what it owns, itself or through membership: %s."},
	{code: "can-write-tables", fatal: true, fix: runSetup,
		problem: "has more than SELECT on %s."},
	{code: "can-write-sequences", fatal: true, fix: runSetup,
		problem: "can advance or set %s."},
	{code: "can-create", fatal: true, fix: runSetup,
		problem: "can CREATE in %s."},
	{code: "extension-not-usable", fatal: true,
		problem: "lacks USAGE on schema %s, so its columns silently compare without their extension's operators."},
	{code: "extension-not-searched",
		problem: "logs in without schema %s on its search path, so its columns silently compare without their extension's operators."},
	{code: "secret-columns", caution: openOnPurpose,
		problem: "can read columns that look secret: %s."},
	{code: "reaches-closed-data", caution: openOnPurpose,
		problem: "can read secret or closed data through %s."},
	{code: "skips-row-security", caution: openOnPurpose,
		problem: "can read round a table's row security through %s."},
	{code: "future-read-rights",
		problem: "will be able to read %s, where a new partition or view can skip row security or a closed column."},
	{code: "inherits-caller-roles",
		problem: "has the rights of %s without becoming them."},
	{code: "future-write-rights", fix: runSetup,
		problem: "will be able to write to %s, by default privileges."},
	{code: "bypasses-row-security",
		problem: "reads rows that policies hide, through %s."},
	{code: "broad-read-membership",
		problem: "can read beyond its grants as a member of %s."},
	{code: "security-definer-functions", caution: sharedRight,
		problem: "can run functions with their owner's rights: %s."},
	{code: "untrusted-language-functions", caution: sharedRight,
		problem: "can run functions in an untrusted language, whose effects a rollback may not undo: %s."},
	{code: "dynamic-sql-functions", caution: sharedRight,
		problem: "can run functions that run SQL which they put together: %s."},
	{code: "extension-functions", fix: `Review them with \dx+ NAME in psql, and revoke EXECUTE on any that act outside the database.`,
		problem: "can run extensions' functions that are in an untrusted language or run dynamic SQL: %s."},
	{code: "missing-role-defaults",
		problem: "gives other clients that log in as it no default for %s."},
	{code: "no-temp-file-limit",
		caution: " -- on a managed service, which may refuse this, set temp_file_limit in the parameter group, database flags or server parameters",
		problem: "has no %s, so one query can fill the disk."},
	{code: "no-connection-limit",
		problem: "has no connection limit, so it can take all of the server's %s."},
	{code: "cannot-monitor",
		problem: "lacks %s, so diagnose cannot see other sessions."},
	{code: unreadable, caution: " -- skip what is meant to stay closed",
		problem: "cannot read %s."},
	{code: noTLS, fix: "Add sslmode=verify-full to the database URL, or set PGSSLMODE=verify-full.",
		problem: "connects to %s without encryption."},
}

// atStart holds the codes that the server logs when it starts.
var atStart = map[string]bool{
	cannotBecome: true, privilegedCaller: true, "can-write-tables": true, "can-write-sequences": true, "can-create": true,
	"extension-not-usable": true, "bypasses-row-security": true,
}

// forCaller amends a check for a caller's role. An application often writes as that role too, as with Supabase's
// authenticated, and so its rights to write are only warned of.
func (c check) forCaller() check {
	if c.fix == runSetup {
		c.fatal, c.fix = false, "Give these callers a role that can only read."
	}
	return c
}
