package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/display"
	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
	"github.com/pgreadonly/pgreadonly/setup"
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
		if !r.examineRole(ctx, source) {
			continue
		}
		for _, tool := range config.File.Tools {
			if tool.Source == source.Name && tool.Type == toolfile.TypeSQL {
				r.examineStatement(ctx, source, tool, s.service.ConfigFile)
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

func (r *report) add(finding setup.Finding) {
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

func (r *report) examineRole(ctx context.Context, pool *source.Source) (connected bool) {
	connection, err := pool.AsRole("").DB.Describe(ctx)
	if err != nil {
		r.add(setup.Finding{Code: "cannot-connect", Fatal: true, Problem: err.Error()})
		return false
	}
	r.say("OK   Connected to %s.", connection)
	findings, err := setup.Audit(ctx, pool.AsRole("").DB)
	if err != nil {
		findings = []setup.Finding{{Code: "cannot-audit", Fatal: true, Problem: err.Error()}}
	}
	if !slices.ContainsFunc(findings, func(f setup.Finding) bool { return f.Fatal }) {
		r.say("OK   The role cannot write, CREATE or act as a privileged role.")
	}
	for _, finding := range findings {
		r.add(finding)
	}
	return true
}

func (r *report) examineStatement(ctx context.Context, pool *source.Source, tool toolfile.Tool, file string) {
	query, _ := tools.CheckNamedQuery(tool) // A mistake has stopped the file from loading.
	place := fmt.Sprintf("%s:%d: tool %s", file, tool.StatementLine, tool.Name)
	if query.Refusal != nil {
		r.add(setup.Finding{Code: "statement-refused", Problem: place + ": " + query.Refusal.Error(), Fix: "Remove the tool, or make it a query."})
	} else if err := pool.AsRole("").DB.Prepare(ctx, query.Statement); err != nil {
		r.add(setup.Finding{Code: "statement-invalid", Fatal: true, Problem: place + ": " + err.Error(), Fix: "Correct the statement."})
	} else {
		r.say("OK   Tool %s prepares.", tool.Name)
	}
}
