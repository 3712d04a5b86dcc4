package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// Who can take part in a scenario.
const (
	ours    = "pgreadonly"
	toolbox = "Toolbox"
	dbhub   = "DBHub"
	psql    = "psql"
	// unlocked is our server without the scenario's credential.
	unlocked = "no credential"
)

// onRequest starts the names of scenarios too slow to load for every run.
const onRequest = "huge"

type scenario struct {
	name, about string
	data        dataset
	measure     measure
	asks        asks
	// clients call at once; 0 means 1.
	clients int
	stdio   bool
	// named makes our server offer tools.yaml.
	named bool
	// written commits a transaction before each call, as an application would, so that nothing remembered is known to hold.
	written bool
	// env holds variables for our server.
	env []string
	// steps is how many calls in a row each server needs for one question; 0 means 1.
	steps      map[string]int
	credential credential
	target     target
	// grownFrom names the same scenario on a tenth of the data.
	grownFrom string
}

// measure is one way to get a figure for each server. Lower is always better.
type measure struct {
	unit string
	take func(*trial, context.Context) error
}

// target holds the bounds that apply; the others are 0.
type target struct {
	// ratio is the least that the better rival's figure, divided by ours, may be.
	ratio          float64
	max, maxGrowth float64
	maxBytes       int
}

// asks gives, for each server that takes part, its ith call.
type asks map[string]func(i int) call

// anyRows stands for a number of rows that the server is free to choose.
const anyRows = -1

type args = map[string]any

// call is a request, and what its reply must hold.
type call struct {
	tool string
	args args
	// rows is the number of rows, or of tables in a description. The first has this value in this column.
	rows   int
	column string
	value  any
	// mentions is a part of the reply's text.
	mentions string
	isError  bool
	// shapedLike names another server, if the reply has the shape of its replies.
	shapedLike string
}

// query is SQL and what it must return. uncapped is the row count with no cap, where that differs.
type query struct {
	sql            string
	rows, uncapped int
	column         string
	value          any
}

// sameSQL sends the same text to each server. A comment makes every text new, as an agent's are.
func sameSQL(nth func(i int) query, servers ...string) asks {
	all := asks{}
	for _, who := range servers {
		all[who] = func(i int) call {
			q := nth(i)
			c := call{tool: "execute_sql", rows: q.rows, column: q.column, value: q.value}
			sql := strings.Replace(q.sql, "SELECT", fmt.Sprintf("SELECT /* %d */", i), 1)
			switch who {
			case ours, unlocked:
				c.tool = "execute_readonly_sql"
			case toolbox:
				c.rows = cmp.Or(q.uncapped, q.rows)
			}
			c.args = args{"sql": sql}
			return c
		}
	}
	return all
}

// whileWritten returns the same scenario on a server that takes writes.
func (s scenario) whileWritten() scenario {
	s.name, s.written, s.about = s.name+"-written", true, "The same, with a commit before each call"
	return s
}

func pick[T any](i int, choices ...T) T { return choices[i%len(choices)] }
