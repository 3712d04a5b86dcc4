package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Finding is one way in which a role, or its connection, differs from what the setup script makes.
type Finding struct {
	// Code is stable from release to release.
	Code string
	// Fatal means that the role should not be served as it is.
	Fatal bool
	// Problem is one sentence.
	Problem string
	// Fix is SQL for an administrator, a shell command, or advice where no command fits.
	Fix string
}

// hit is one thing that a check applies to, and the command that mends it, if any.
type hit struct{ Code, Name, Command string }

// maxListed is how many names, and how many commands, one finding spells out.
const maxListed = 5

// summarize words the hits on a caller's role, or with "" on the login, as one finding a code.
func summarize(hits []hit, caller string) (findings []Finding) {
	names, commands := map[string][]string{}, map[string][]string{}
	for _, h := range hits {
		names[h.Code] = append(names[h.Code], h.Name)
		if h.Command != "" {
			commands[h.Code] = append(commands[h.Code], h.Command)
		}
	}
	for _, c := range checks {
		if names[c.code] == nil {
			continue
		}
		subject := "The role "
		if caller != "" {
			subject, c = "Caller role "+caller+" ", c.forCaller()
		}
		findings = append(findings, Finding{
			Code:    c.code,
			Fatal:   c.fatal,
			Problem: subject + fmt.Sprintf(c.problem, abridge(names[c.code], ", ", " and %d more")),
			Fix:     cmp.Or(c.fix, abridge(commands[c.code], " ", " /* run doctor again for %d more */")+c.caution),
		})
	}
	return findings
}

// abridge joins the first few distinct items, and counts the others with the format rest.
func abridge(items []string, separator, rest string) string {
	items = slices.Compact(slices.Sorted(slices.Values(items)))
	if len(items) <= maxListed {
		return strings.Join(items, separator)
	}
	return strings.Join(items[:maxListed], separator) + fmt.Sprintf(rest, len(items)-maxListed)
}
