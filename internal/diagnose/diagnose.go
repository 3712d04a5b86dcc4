// Package diagnose finds why a database is slow or at risk, from its statistics alone.
//
// Each topic is one file in sql/, which holds its checks, their thresholds and the SQL that a person could run.
package diagnose

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// Topics are in the order in which findings of equal severity are given.
var Topics = []string{"locks", "activity", "replication", "sequences", "vacuum", "queries", "indexes", "sizes"}

// How many findings of one code, or rows of one list, a report holds.
const (
	maxInOverview = 3
	maxInTopic    = 20
)

// Run returns the findings and details of one of Topics, or with "" only the worst findings of them all.
func Run(ctx context.Context, session *db.Session, topic string) (Report, error) {
	if topic != "" {
		rows, err := reader{session: session, maxOfKind: maxInTopic, details: true}.read(ctx, topic)
		return newReport(rows, maxInTopic), err
	}
	r := reader{session: session, maxOfKind: maxInOverview}
	topics := slices.DeleteFunc(slices.Clone(Topics), func(topic string) bool { return topic == "sizes" }) // It has no findings.
	rows, err := r.read(ctx, topics...)
	if isRefusal(err) {
		rows, err = r.readApart(ctx, topics)
	}
	return newReport(rows, maxInOverview), err
}

type reader struct {
	session   *db.Session
	maxOfKind int
	details   bool
}

// step is a topic's query. It may name a next one, which needs a round trip of its own.
type step struct {
	topic string
	// from is the schema of pg_stat_statements, or the last sequence that was read.
	from string
}

func (r reader) read(ctx context.Context, topics ...string) (all []row, err error) {
	var steps []step
	for _, topic := range topics {
		steps = append(steps, step{topic: topic})
	}
	for len(steps) > 0 {
		rows, err := r.fetch(ctx, steps)
		if err != nil {
			return nil, err
		}
		steps = nil
		for _, row := range rows {
			if row.Level == levelNext {
				steps = append(steps, step{topic: row.topic, from: row.Object})
			} else {
				all = append(all, row)
			}
		}
	}
	return all, nil
}

// readApart keeps one topic that PostgreSQL refuses, such as through a revoked view, from costing the others.
func (r reader) readApart(ctx context.Context, topics []string) (all []row, err error) {
	for _, topic := range topics {
		rows, err := r.read(ctx, topic)
		if isRefusal(err) {
			rows = []row{{topic: topic, Level: levelUnchecked, Kind: "topic-failed", Object: topic + ": " + err.Error()}}
		} else if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

func isRefusal(err error) bool {
	_, raised := errors.AsType[*db.SQLError](err)
	return raised
}

func (r reader) fetch(ctx context.Context, steps []step) ([]row, error) {
	results, reads := make([][]row, len(steps)), make([]db.Read, len(steps))
	for i, s := range steps {
		text, args := s.query()
		statement, err := sqlguard.Trust(strings.Replace(sqlFile("frame"), ":topic", text, 1))
		if err != nil {
			return nil, err
		}
		args = append([][]byte{db.Integer(int64(r.maxOfKind)), db.Boolean(r.details)}, args...)
		reads[i] = db.Into(&results[i], statement, args...)
	}
	if err := r.session.Fetch(ctx, reads...); err != nil {
		return nil, err
	}
	for i, rows := range results {
		for j := range rows {
			rows[j].topic = steps[i].topic
		}
	}
	return slices.Concat(results...), nil
}

// query returns the step's SQL, and its arguments from $3 on.
func (s step) query() (text string, args [][]byte) {
	switch {
	case s.topic == "queries" && s.from == "":
		return sqlFile("extension"), nil
	case s.topic == "queries":
		// PostgreSQL has quoted the name.
		return strings.Replace(sqlFile("queries"), ":schema", s.from, 1), [][]byte{db.Text(s.from)}
	case s.topic == "sequences":
		return sqlFile("sequences"), [][]byte{db.Text(cmp.Or(s.from, "0"))}
	}
	return sqlFile(s.topic), nil
}

//go:embed sql
var sqlFiles embed.FS

func sqlFile(name string) string {
	text, _ := sqlFiles.ReadFile("sql/" + name + ".sql") // The names are constants.
	return string(text)
}
