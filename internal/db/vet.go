package db

import (
	"context"
	_ "embed"
	"maps"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var (
	//go:embed sql/read_functions.sql
	readFunctionsSQL string
	//go:embed sql/read_views.sql
	readViewsSQL string
)

const seesOthersSQL = "SELECT pg_has_role('pg_read_all_stats', 'USAGE')"

// Report is what Vet found.
type Report struct {
	// Findings has the nearest first.
	Findings []Finding

	// roots are the vetted names that have a source.
	roots []string
	reach reach
	// seesOthers means that the role can read every session's SQL.
	seesOthers bool
}

type functionRow struct {
	Version, Name, Reason, Source string
	TakesText, HasSetClause       bool
}

type viewRow struct{ Version, Name, Schema, Source string }

// level holds the calls and names that are at one depth, each with the way to it.
type level struct {
	calls map[sqlguard.Call][]string
	names map[string][]string
}

// vetting walks outward from some calls and names, one round trip for each depth.
type vetting struct {
	*Report
	// inView marks the walk that starts at views. What it finds is judged more leniently, so it is kept apart.
	inView     bool
	seen, next level
	current    level
	functions  []functionRow
	views      []viewRow
}

// Vet reads the source of the schema's own functions among the calls, of its views among the names, and of all that
// those reach, and reports each hazard on the way.
func (s *Session) Vet(ctx context.Context, calls []sqlguard.Call, names []string) (*Report, error) {
	report := &Report{}
	fromCalls, fromViews := newVetting(report, false), newVetting(report, true)
	fromCalls.follow(nil, sqlguard.Body{Calls: calls})
	fromViews.follow(nil, sqlguard.Body{Names: names})
	if slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Hazard == Credentials }) {
		return report, nil
	}
	for depth := 0; ; depth++ {
		reads := slices.Concat(fromCalls.reads(s, depth), fromViews.reads(s, depth))
		if len(reads) == 0 {
			return report, nil
		}
		var sees []struct{ Others bool }
		reads = append(reads, step{sql: seesOthersSQL, reuse: true, read: collect(&sees)})
		if err := s.transact(ctx, append([]step{planOnce}, unshadowed(reads...)...)...); err != nil {
			return nil, err
		}
		report.seesOthers = sees[0].Others
		fromCalls.judge()
		fromViews.judge()
	}
}

func newLevel() level { return level{map[sqlguard.Call][]string{}, map[string][]string{}} }

func newVetting(report *Report, inView bool) *vetting {
	return &vetting{Report: report, inView: inView, seen: newLevel(), next: newLevel()}
}

// reads moves to the next depth, and returns the steps that read it.
func (v *vetting) reads(s *Session, depth int) (steps []step) {
	v.current, v.next, v.functions, v.views = v.next, newLevel(), nil, nil
	if calls := slices.Collect(maps.Keys(v.current.calls)); len(calls) > 0 {
		sql := strings.Replace(readFunctionsSQL, ":functions", functionsSQL, 1)
		steps = append(steps, step{sql: sql, args: s.callArguments(calls), reuse: true, read: collect(&v.functions)})
	}
	if names := slices.Collect(maps.Keys(v.current.names)); len(names) > 0 {
		args := [][]byte{Array(names), Boolean(depth > 0)}
		steps = append(steps, step{sql: readViewsSQL, args: args, reuse: true, read: collect(&v.views)})
	}
	return steps
}

func (v *vetting) judge() {
	ways := map[string][]string{}
	for call, way := range v.current.calls {
		ways[call.Name] = way
	}
	for _, f := range v.functions {
		path := v.arrive(ways[f.Name], f.Name)
		if hazard := functionHazards[f.Reason]; f.Name == setConfig && hazard != 0 {
			v.report(SetsSetting, path)
		} else if hazard != 0 {
			v.report(hazard, path)
		}
		body := sqlguard.ReadBody(f.Source)
		if body.SetsSetting || f.HasSetClause {
			v.report(SetsSetting, path)
		}
		if body.Dynamic && f.TakesText {
			v.report(RunsText, path)
		}
		if v.follow(path, body); !v.inView {
			v.reach.versions = append(v.reach.versions, f.Version)
		}
	}
	for _, view := range v.views {
		v.follow(v.arrive(v.current.names[view.Name], view.Name), sqlguard.ReadBody(view.Source))
		v.reach.versions, v.reach.names = append(v.reach.versions, view.Version), append(v.reach.names, view.Name, view.Schema)
	}
}

// arrive returns the path that ends at a function or a view which has been found.
func (v *vetting) arrive(way []string, name string) []string {
	if way == nil {
		v.roots = append(v.roots, name)
	}
	return append(slices.Clip(way), name)
}

func (v *vetting) report(hazard Hazard, path []string) {
	v.Findings = append(v.Findings, Finding{Hazard: hazard, Path: path, InView: v.inView && len(path) > 1})
}

// follow queues what a body names, unless it has been met before.
func (v *vetting) follow(path []string, body sqlguard.Body) {
	if body.Unreadable {
		v.report(Unreadable, path)
	}
	for _, call := range body.Calls {
		if path != nil && call.Schema == "" {
			call.Schema = "*" // A function can have a search path of its own.
		}
		if _, met := v.seen.calls[call]; !met {
			if v.seen.calls[call], v.next.calls[call] = nil, path; path != nil && !v.inView {
				v.reach.calls = append(v.reach.calls, call)
			}
		}
	}
	for _, name := range body.Names {
		switch _, met := v.seen.names[name]; {
		case met:
		case sqlguard.HoldsCredentials(name):
			v.report(Credentials, append(slices.Clip(path), name))
		case sqlguard.ShowsActivity(name):
			v.report(Activity, append(slices.Clip(path), name))
			fallthrough
		default:
			// The statement's own names stand only for what is on its search path, so a body's namesake is read again.
			if v.next.names[name] = path; path != nil {
				v.seen.names[name] = nil
			}
		}
	}
}
