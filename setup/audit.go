package setup

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// Finding is one way in which a role, or its connection, differs from what Script makes.
type Finding struct {
	// Code is stable from release to release.
	Code string
	// Fatal means that the role can write, CREATE or act as a privileged role.
	Fatal bool
	// Problem is one sentence.
	Problem string
	// Fix is SQL for an administrator, a shell command, or advice where no command fits.
	Fix string
}

// maxListed is how many names, and how many commands, one finding spells out.
const maxListed = 5

// hit is a row of any query in checks/: one thing that a check applies to, and the command that mends it, if any.
type hit struct{ Code, Name, Command string }

//go:embed checks/*.sql
var queries embed.FS

// Audit reports what the pool's role can do beyond reading, fatal findings first.
func Audit(ctx context.Context, pool *db.Session) ([]Finding, error) {
	connection, err := pool.Describe(ctx)
	if err != nil {
		return nil, err
	}
	hits, err := readCatalog(ctx, pool)
	if err != nil {
		return nil, fmt.Errorf("auditing role %s: %w", connection.Role, err)
	}
	return summarize(append(hits, checkTLS(connection)...)), nil
}

func readCatalog(ctx context.Context, pool *db.Session) ([]hit, error) {
	files, err := queries.ReadDir("checks")
	if err != nil {
		return nil, err
	}
	results := make([][]hit, len(files))
	var reads []db.Read
	for i, file := range files {
		text, err := queries.ReadFile("checks/" + file.Name())
		if err != nil {
			return nil, err
		}
		reads = append(reads, db.Into(&results[i], sqlguard.MustTrust(string(text))))
	}
	if err := pool.FetchQualified(ctx, reads...); err != nil {
		return nil, err
	}
	hits := slices.Concat(results...)
	// Nearly every check applies to a superuser, and only this one needs saying.
	if i := slices.IndexFunc(hits, func(h hit) bool { return h.Code == superuser }); i >= 0 {
		return []hit{hits[i]}, nil
	}
	return hits, nil
}

func checkTLS(connection db.Connection) []hit {
	if address, isTCP := connection.Address.(*net.TCPAddr); isTCP && !address.IP.IsLoopback() && !connection.TLS {
		return []hit{{Code: noTLS, Name: address.String()}}
	}
	return nil
}

func summarize(hits []hit) []Finding {
	names, commands := map[string][]string{}, map[string][]string{}
	for _, h := range hits {
		names[h.Code] = append(names[h.Code], h.Name)
		if h.Command != "" {
			commands[h.Code] = append(commands[h.Code], h.Command)
		}
	}
	var findings []Finding
	for _, c := range checks {
		if names[c.code] != nil {
			findings = append(findings, Finding{
				Code:    c.code,
				Fatal:   c.fatal,
				Problem: fmt.Sprintf(c.problem, abridge(names[c.code], ", ", " and %d more")),
				Fix:     cmp.Or(c.fix, abridge(commands[c.code], " ", " /* run doctor again for %d more */")+c.caution),
			})
		}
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
