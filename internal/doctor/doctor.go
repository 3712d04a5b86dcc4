// Package doctor audits what a role can do, and read, beyond what the setup script would let it.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"net"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/source"
)

// Options say how the server would use the source.
type Options struct {
	Roles       source.Roles
	Diagnostics bool
}

// Audit reports on the login role, and then on each role that callers may be given, which it also returns.
func Audit(ctx context.Context, src *source.Source, options Options) (_ []Finding, callerRoles []string, _ error) {
	a := &auditor{source: src, Options: options}
	forAll := []examination{a.queries("roles", "ownership", "rights", "extensions", "reading"), a.checkFunctions}
	findings, err := a.run(ctx, slices.Concat(forAll, []examination{a.queries("limits"), checkConnection}), append(forAll, a.checkIdentity))
	return findings, a.callers, err
}

// Warnings is the part of Audit that is quick enough for the server's start: whether the login role, or a caller's,
// can write, bypasses row security or lacks an extension's operators. It takes one round trip a role.
func Warnings(ctx context.Context, src *source.Source, roles source.Roles) ([]Finding, error) {
	a := &auditor{source: src, Options: Options{Roles: roles}}
	quick := []examination{a.queries("roles", "rights", "extensions")}
	findings, err := a.run(ctx, quick, quick)
	return slices.DeleteFunc(findings, func(f Finding) bool { return !atStart[f.Code] }), err
}

type auditor struct {
	Options
	source *source.Source
	// callers are the roles that callers may be given, and that the login can become.
	callers []string
}

// examination looks at the role of a session.
type examination func(context.Context, *db.Session) ([]hit, error)

func (a *auditor) run(ctx context.Context, ofLogin, ofCallers []examination) ([]Finding, error) {
	hits, err := a.examine(ctx, "", append([]examination{a.findCallers}, ofLogin...))
	if err != nil {
		return nil, fmt.Errorf("auditing the role: %w", err)
	}
	findings := summarize(hits, "")
	for _, role := range a.callers {
		hits, err := a.examine(ctx, role, ofCallers)
		if db.Unauthorized.Is(err) {
			hits = []hit{{Code: privilegedCaller, Name: role}}
		} else if err != nil {
			return nil, fmt.Errorf("auditing role %s: %w", role, err)
		}
		findings = append(findings, summarize(hits, role)...)
	}
	return findings, nil
}

// examine looks at a caller's role, or with "" at the login.
func (a *auditor) examine(ctx context.Context, role string, examinations []examination) (all []hit, _ error) {
	session := a.source.AsRole(role)
	defer session.Close()
	for _, examine := range examinations {
		hits, err := examine(ctx, session.DB)
		if err != nil {
			return nil, err
		}
		// Nearly every check applies to a superuser, and only this one needs saying.
		if i := slices.IndexFunc(hits, func(h hit) bool { return h.Code == superuser }); i >= 0 {
			a.callers = nil
			return hits[i : i+1], nil
		}
		all = append(all, hits...)
	}
	// To give callers roles is to keep tables from them.
	return slices.DeleteFunc(all, func(h hit) bool { return h.Code == unreadable && len(a.callers) > 0 }), nil
}

// queries runs files of checks/ whose rows are hits, in one round trip.
func (a *auditor) queries(names ...string) examination {
	return func(ctx context.Context, session *db.Session) (hits []hit, _ error) {
		var reads []db.Read
		for _, name := range names {
			reads = append(reads, db.Each(func(h hit) { hits = append(hits, h) }, query(name), a.arguments()...))
		}
		err := session.FetchQualified(ctx, reads...)
		return hits, err
	}
}

func (a *auditor) arguments() [][]byte { return arguments(a.callers, a.Diagnostics) }

func arguments(roles []string, flag bool) [][]byte {
	return [][]byte{db.Array(roles), db.Boolean(flag)}
}

// findCallers fills a.callers, and returns a hit for each mapped role that the login cannot become.
func (a *auditor) findCallers(ctx context.Context, session *db.Session) (hits []hit, _ error) {
	mapped := slices.Collect(maps.Values(a.Roles.ByCaller))
	if len(mapped) == 0 && a.Roles.Claim == "" {
		return nil, nil
	}
	var found []struct {
		Role      string
		Becomable bool
		Command   string
	}
	if err := session.FetchQualified(ctx, db.Into(&found, query("callers"), arguments(mapped, a.Roles.Claim != "")...)); err != nil {
		return nil, err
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

func checkConnection(ctx context.Context, session *db.Session) ([]hit, error) {
	connection, err := session.Describe(ctx)
	return checkTLS(connection), err
}

func checkTLS(connection db.Connection) []hit {
	if address, isTCP := connection.Address.(*net.TCPAddr); isTCP && !address.IP.IsLoopback() && !connection.TLS {
		return []hit{{Code: noTLS, Name: address.String()}}
	}
	return nil
}
