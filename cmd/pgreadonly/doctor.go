package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/display"
	"github.com/pgreadonly/pgreadonly/internal/doctor"
	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
	"github.com/pgreadonly/pgreadonly/sqlguard"
	"github.com/pgreadonly/pgreadonly/tools"
)

func runDoctor(ctx context.Context, s *settings) error {
	s.service.Source.AllowSuperuser = true // To report on such a role, not to serve with it.
	config, closeSources, err := s.load()
	if err != nil {
		return err
	}
	defer closeSources()
	var r report
	for _, source := range config.Sources {
		if len(config.Sources) > 1 || len(config.File.Sources) > 0 {
			r.say("Source %s", source.Name)
		}
		roles := r.examineRoles(ctx, source, doctor.Options{Roles: s.service.Source.Roles, Diagnostics: s.service.Diagnostics})
		for _, tool := range config.File.Tools {
			if roles != nil && tool.Source == source.Name && tool.Type == toolfile.TypeSQL {
				r.examineStatement(ctx, source, roles, tool, s.service.ConfigFile)
			}
		}
	}
	r.say("Failures: %d. Warnings: %d.", r.failures, r.warnings)
	if r.failures > 0 {
		return errReported
	}
	return nil
}

type report struct{ failures, warnings int }

func (*report) say(format string, args ...any) {
	fmt.Println(display.Safe(fmt.Sprintf(format, args...)))
}

func (r *report) add(finding doctor.Finding) {
	label, count := "WARN", &r.warnings
	if finding.Fatal {
		label, count = "FAIL", &r.failures
	}
	*count++
	r.say("%s %s: %s", label, finding.Code, finding.Problem)
	if finding.Fix != "" {
		r.say("     Fix: %s", finding.Fix)
	}
}

// examineRoles returns the roles that calls may run as, with "" for the login, or nil if it cannot connect.
func (r *report) examineRoles(ctx context.Context, src *source.Source, options doctor.Options) []string {
	session := src.AsRole("")
	connection, err := session.DB.Describe(ctx)
	session.Close()
	if err != nil {
		r.add(doctor.Finding{Code: "cannot-connect", Fatal: true, Problem: err.Error()})
		return nil
	}
	r.say("OK   Connected to %s.", connection)
	findings, callerRoles, err := doctor.Audit(ctx, src, options)
	if err != nil {
		findings = []doctor.Finding{{Code: "cannot-audit", Fatal: true, Problem: err.Error()}}
	}
	if !slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Fatal }) {
		r.say("OK   The role cannot write, CREATE or act as a privileged role.")
	}
	for _, finding := range findings {
		r.add(finding)
	}
	return append(callerRoles, "")
}

func (r *report) examineStatement(ctx context.Context, src *source.Source, roles []string, tool toolfile.Tool, file string) {
	query, _ := tools.CheckNamedQuery(tool) // A mistake has stopped the file from loading.
	place := fmt.Sprintf("%s:%d: tool %s", file, tool.StatementLine, tool.Name)
	if query.Refusal != nil {
		r.add(doctor.Finding{Code: "statement-refused", Problem: place + ": " + query.Refusal.Error(), Fix: "Remove the tool, or make it a query."})
	} else if err := prepareAsAny(ctx, src, roles, query.Statement); err != nil {
		r.add(doctor.Finding{Code: "statement-invalid", Fatal: true, Problem: place + ": " + err.Error(), Fix: "Correct the statement."})
	} else {
		r.say("OK   Tool %s prepares.", tool.Name)
	}
}

// prepareAsAny accepts a statement that is meant for only some of the callers.
func prepareAsAny(ctx context.Context, src *source.Source, roles []string, statement sqlguard.Statement) (first error) {
	for _, role := range roles {
		session := src.AsRole(role)
		err := session.DB.Prepare(ctx, statement)
		session.Close()
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}
