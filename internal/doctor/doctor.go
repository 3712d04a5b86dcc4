// Package doctor audits what a role can do, and read, beyond what the setup script would let it.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/source"
)

// Options say how the server would use the source.
type Options struct {
	Roles       source.Roles
	Diagnostics bool
}

// minVersion is the oldest major version whose catalogs the checks can read.
const minVersion = 13

// Connect describes the source's database, or says in one finding why it cannot be audited.
func Connect(ctx context.Context, src *source.Source) (db.Connection, *Finding) {
	session := src.AsRole("")
	defer session.Close()
	connection, err := session.DB.Describe(ctx)
	if err != nil {
		return connection, &Finding{Code: "cannot-connect", Fatal: true, Problem: err.Error()}
	}
	var major int
	if _, err := fmt.Sscanf(connection.Version, "%d", &major); err == nil && major < minVersion {
		return connection, &Finding{Code: "old-server", Fatal: true,
			Problem: fmt.Sprintf("pgreadonly needs PostgreSQL %d or later, and this server is %s.", minVersion, connection.Version)}
	}
	return connection, nil
}

// Audit reports on the login role, and then on each role that callers may be given.
func Audit(ctx context.Context, src *source.Source, connection db.Connection, options Options) ([]Finding, error) {
	a := auditor{source: src, diagnostics: options.Diagnostics}
	hits, err := a.findCallers(ctx, options.Roles)
	if err != nil {
		return nil, err
	}
	forAll := []string{"roles", "ownership", "rights", "extensions", "reading", "functions"}
	own, err := a.examine(ctx, "", append(forAll, "limits")...)
	if err != nil {
		return nil, err
	}
	findings := summarize(slices.Concat(hits, own, checkTLS(connection)), "")
	for _, role := range a.callers {
		hits, err := a.examine(ctx, role, forAll...)
		if err != nil {
			return nil, err
		}
		findings = append(findings, summarize(hits, role)...)
	}
	return findings, nil
}

// Warnings is the part of Audit that is quick enough for the server's start: whether the login role, or a caller's,
// can write, bypasses row security or lacks an extension's operators.
func Warnings(ctx context.Context, src *source.Source, roles source.Roles) (findings []Finding, _ error) {
	a := auditor{source: src}
	hits, err := a.findCallers(ctx, roles)
	if err != nil {
		return nil, err
	}
	findings = summarize(hits, "")
	for _, role := range append([]string{""}, a.callers...) {
		hits, err := a.examine(ctx, role, "roles", "rights", "extensions")
		if err != nil {
			return nil, err
		}
		findings = append(findings, summarize(hits, role)...)
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return !atStart[f.Code] }), nil
}

type auditor struct {
	source      *source.Source
	diagnostics bool
	// callers are the roles that callers may be given, and that the login can become.
	callers []string
}

// findCallers fills a.callers, and returns a hit for each mapped role that the login cannot become.
func (a *auditor) findCallers(ctx context.Context, roles source.Roles) (hits []hit, _ error) {
	if len(roles.ByCaller) == 0 && roles.Claim == "" {
		return nil, nil
	}
	session := a.source.AsRole("")
	defer session.Close()
	var found []struct {
		Role      string
		Becomable bool
		Command   string
	}
	mapped := slices.Collect(maps.Values(roles.ByCaller))
	if err := session.DB.FetchQualified(ctx, db.Into(&found, query("callers"), arguments(mapped, roles.Claim != "")...)); err != nil {
		return nil, fmt.Errorf("finding the callers' roles: %w", err)
	}
	for _, caller := range found {
		if caller.Becomable {
			a.callers = append(a.callers, caller.Role)
		} else {
			hits = append(hits, hit{cannotBecome, caller.Role, caller.Command})
		}
	}
	if len(found) == 0 {
		hits = append(hits, hit{cannotBecome, "any role that a claim could name", "GRANT each caller's role TO the login role."})
	}
	return hits, nil
}

func arguments(roles []string, flag bool) [][]byte {
	return [][]byte{db.Array(roles), db.Text(strconv.FormatBool(flag))}
}

// examine runs the named checks as a caller's role, or with "" as the login, in one round trip.
func (a *auditor) examine(ctx context.Context, role string, checks ...string) ([]hit, error) {
	session := a.source.AsRole(role)
	defer session.Close()
	results := make([][]hit, len(checks))
	var reads []db.Read
	for i, name := range checks {
		reads = append(reads, db.Into(&results[i], query(name), arguments(a.callers, a.diagnostics)...))
	}
	if err := session.DB.FetchQualified(ctx, reads...); err != nil {
		return nil, fmt.Errorf("auditing %s: %w", cmp.Or(role, "the login role"), err)
	}
	hits := slices.Concat(results...)
	// Nearly every check applies to a superuser, and only this one needs saying.
	if i := slices.IndexFunc(hits, func(h hit) bool { return h.Code == superuser }); i >= 0 {
		return []hit{hits[i]}, nil
	}
	// Giving callers roles is a way to keep tables from them.
	return slices.DeleteFunc(hits, func(h hit) bool { return h.Code == unreadable && len(a.callers) > 0 }), nil
}

func checkTLS(connection db.Connection) []hit {
	if address, isTCP := connection.Address.(*net.TCPAddr); isTCP && !address.IP.IsLoopback() && !connection.TLS {
		return []hit{{Code: noTLS, Name: address.String()}}
	}
	return nil
}
