package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// checkFunctions finds the functions that may do more than their caller could.
func (a *auditor) checkFunctions(ctx context.Context, session *db.Session) (hits []hit, _ error) {
	var functions []struct {
		Name, Extension        string
		IsDefiner, IsUntrusted bool
		Source, Revoke         string
	}
	if err := session.FetchQualified(ctx, db.Into(&functions, query("functions"), a.arguments()...)); err != nil {
		return nil, err
	}
	bodies := make([]sqlguard.Body, len(functions))
	var calls []sqlguard.Call
	for i, f := range functions {
		bodies[i] = sqlguard.ReadBody(f.Source)
		calls = append(calls, bodies[i].Calls...)
	}
	report, err := session.Vet(ctx, calls, nil)
	if err != nil {
		return nil, err
	}
	runsText := map[string]bool{}
	for _, f := range report.Findings {
		runsText[f.Path[0]] = runsText[f.Path[0]] || f.Hazard == db.RunsText
	}
	inExtension := map[string]int{}
	for i, f := range functions {
		isDynamic := bodies[i].Dynamic || slices.ContainsFunc(bodies[i].Calls, func(c sqlguard.Call) bool { return runsText[c.Name] })
		if f.IsDefiner {
			hits = append(hits, hit{"security-definer-functions", f.Name, f.Revoke})
		}
		switch {
		case f.Extension != "" && (f.IsUntrusted || isDynamic): // One extension can bring hundreds.
			inExtension[f.Extension]++
		case f.IsUntrusted:
			hits = append(hits, hit{"untrusted-language-functions", f.Name, f.Revoke})
		case isDynamic:
			hits = append(hits, hit{"dynamic-sql-functions", f.Name, f.Revoke})
		}
	}
	for extension, count := range inExtension {
		hits = append(hits, hit{Code: "extension-functions", Name: fmt.Sprintf("%s (%d)", extension, count)})
	}
	return hits, nil
}

// checkIdentity finds what could change a caller's role or claims without the query naming a function. The server
// refuses the functions that a query does name.
func (a *auditor) checkIdentity(ctx context.Context, session *db.Session) (hits []hit, _ error) {
	var entries []struct{ Name, Source string }
	if err := session.FetchQualified(ctx, db.Into(&entries, query("entries"), a.arguments()...)); err != nil {
		return nil, err
	}
	var all sqlguard.Body
	entriesOf := map[string][]string{}
	for _, entry := range entries {
		body := sqlguard.ReadBody(entry.Source)
		all.Calls, all.Names = append(all.Calls, body.Calls...), append(all.Names, body.Names...)
		for _, call := range body.Calls {
			body.Names = append(body.Names, call.Name)
		}
		for _, name := range body.Names {
			entriesOf[name] = append(entriesOf[name], entry.Name)
		}
	}
	// Vet would stop at a catalog of credentials, which is no danger to the identity.
	report, err := session.Vet(ctx, all.Calls, slices.DeleteFunc(all.Names, sqlguard.HoldsCredentials))
	if err != nil {
		return nil, err
	}
	for _, f := range report.Findings {
		if !f.Hazard.ChangesIdentity() {
			continue
		}
		for _, entry := range entriesOf[f.Path[0]] {
			hits = append(hits, hit{Code: "can-change-identity", Name: fmt.Sprintf("%s (%s)", entry, strings.Join(f.Path, " > "))})
		}
	}
	return hits, nil
}
