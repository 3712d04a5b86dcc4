package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	diagnostics "github.com/pgreadonly/pgreadonly/internal/diagnose"
)

// problems has a sentence for each code of a finding.
var problems = map[string]string{
	"lock-wait":              "It holds a lock that others wait for.",
	"idle-transaction":       "It sits in an open transaction, which keeps its locks and can hold back vacuum.",
	"long-transaction":       "It has been running for long, which keeps its locks and holds back vacuum.",
	"prepared-transaction":   "It keeps its locks and holds back vacuum until COMMIT PREPARED or ROLLBACK PREPARED.",
	"connections-near-limit": "New connections will soon be refused.",
	"slow-query":             "It is slow each time. Fetch its text and EXPLAIN it.",
	"index-invalid":          "Its build did not finish, so no query can use it.",
	"index-duplicate":        "It repeats another index, and slows every write.",
	"index-unused":           "No query here has used it. Keep it if it is new or a standby uses it.",
	"foreign-key-unindexed":  "Joins on this key, and deletes from the table that it refers to, scan the whole table.",
	"table-scanned":          "It is large and mostly read whole. An index may be missing; see the topic queries.",
	"dead-rows":              "Dead rows slow its scans. An old transaction or slot can keep vacuum from removing them.",
	"statistics-stale":       "Much has changed since it was analyzed, so plans may be poor.",
	"wraparound":             "Freezing is overdue, and at 100% all writes stop. End old transactions and slots, then vacuum in that database.",
	"sequence-near-limit":    "Inserts fail at the limit. Changing a column's type locks and rewrites its table.",
	"replication-lag":        "It is behind the primary.",
	"replay-paused":          "Replay is paused, so its data grows stale.",
	"standby-disconnected":   "It is not streaming from the primary, so its data may be stale.",
	"slot-holds-wal":         "It keeps WAL on disk until its consumer reads it. Drop it only if that consumer is gone.",
	"slot-lost":              "WAL that it needs is gone, so its consumer must start afresh.",
}

const askForMonitor = " An administrator grants that with pgreadonly setup --monitor."

// deniedGaps are what the role may not see. In a sentence, # is the gap's count and @ its object.
var deniedGaps = map[string]string{
	"sessions-hidden":   "Other roles' sessions (# now): without pg_read_all_stats this role cannot see their state, age or SQL." + askForMonitor,
	"statements-hidden": "Other roles' queries (# recorded): this role lacks pg_read_all_stats.",
	"standbys-hidden":   "The lag of standbys (#): this role lacks pg_read_all_stats.",
	"tables-closed":     "Tables that this role cannot read, or only under row security (#).",
	"sequences-closed":  "Sequences on which this role lacks SELECT (#)." + askForMonitor,
	"statements-closed": "Queries: this role may not read @.pg_stat_statements." + askForMonitor,
	"topic-failed":      "The topic @",
}

// otherGaps are what the server cannot tell anyone.
var otherGaps = map[string]string{
	"statements-missing":    "Queries: the extension is missing. Add pg_stat_statements to shared_preload_libraries, restart, and run CREATE EXTENSION pg_stat_statements;",
	"statements-not-loaded": "Queries: pg_stat_statements is not in shared_preload_libraries. Add it and restart.",
	"statements-off":        "Queries: pg_stat_statements.track is none, or compute_query_id is off.",
	"statements-outdated":   "Queries: the extension is too old. Run ALTER EXTENSION pg_stat_statements UPDATE;",
	"statistics-young":      "Whether indexes with no scan yet (#) are unused: the statistics are too young, at under 7 days.",
	"unused-on-standby":     "Whether indexes with no scan here (#) are unused: a standby counts only its own scans.",
	"vacuum-on-standby":     "Dead rows and stale statistics: only the primary counts them.",
	"track-counts-off":      "Dead rows, stale statistics and scans: track_counts is off.",
	"track-activities-off":  "Sessions for which track_activities is off (#).",
	"sequences-locked":      "Sequences that another session has locked (#).",
	"sequences-unlogged":    "Unlogged sequences (#), which a standby cannot read.",
	"sizes-unknown":         "The size of tables that were never analyzed (#). Run ANALYZE;",
}

func explainGap(gap diagnostics.Gap) string {
	return strings.NewReplacer("#", strconv.Itoa(gap.Count), "@", gap.Object).Replace(cmp.Or(deniedGaps[gap.Code], otherGaps[gap.Code]))
}

func summarize(report diagnostics.Report, topic string) string {
	findings := 0
	for code := range problems {
		findings += report.Totals[code]
	}
	denied := slices.ContainsFunc(report.Gaps, func(gap diagnostics.Gap) bool { return deniedGaps[gap.Code] != "" })
	switch {
	case findings == 1:
		return "1 finding. Its fix is for a person to judge, and was not run."
	case findings > 1:
		return fmt.Sprintf("%d findings, worst first. The fixes are for a person to judge, and none was run.", findings)
	case denied:
		return "No findings in what this role can see, which is not everything."
	case topic != "" && len(report.Gaps) > 0:
		return "No findings in what could be checked."
	case topic != "":
		return "No findings."
	case len(report.Gaps) > 0:
		return "No findings: the database looks healthy in all that could be checked."
	}
	return "No findings: the database looks healthy."
}
