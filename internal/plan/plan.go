// Package plan finds where the cost of a query lies, from the output of EXPLAIN (FORMAT JSON, VERBOSE).
package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Step is a node of a plan.
type Step struct {
	// Kind is PostgreSQL's name for it, such as Seq Scan.
	Kind string
	// Schema and Table are set for a scan of a table.
	Schema, Table string
	// Rows is the planner's estimate of how many it returns each time that it runs.
	Rows float64
	// Cost is its own, over all its runs, without that of the steps below it.
	Cost float64
	// Repeated means that it runs again for each row of another step.
	Repeated bool
	// RunsSubquery means that it runs a subquery for each of its rows.
	RunsSubquery bool
	// Unconditional marks a join of every row with every row.
	Unconditional bool
}

type node struct {
	Type         string  `json:"Node Type"`
	Relationship string  `json:"Parent Relationship"`
	Subplan      string  `json:"Subplan Name"`
	Schema       string  `json:"Schema"`
	Table        string  `json:"Relation Name"`
	Cost         float64 `json:"Total Cost"`
	Rows         float64 `json:"Plan Rows"`
	JoinFilter   string  `json:"Join Filter"`
	Filter       string  `json:"Filter"`
	Output       []string
	Plans        []node
}

// Steps returns every step of a plan, the costliest first.
func Steps(explained []byte) ([]Step, error) {
	var roots []struct{ Plan node }
	if err := json.Unmarshal(explained, &roots); err != nil || len(roots) == 0 {
		return nil, cmp.Or(err, errors.New("no plan"))
	}
	steps := roots[0].Plan.appendSteps(nil, 1)
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Compare(b.Cost, a.Cost) })
	return steps, nil
}

func (n node) appendSteps(steps []Step, runs float64) []Step {
	own := n.Cost
	for _, child := range n.Plans {
		// A parent's cost holds that of all its child's runs, unless it stops early.
		childRuns := max(1, min(n.runsOf(child), own/child.Cost))
		own -= child.Cost * childRuns
		steps = child.appendSteps(steps, runs*childRuns)
	}
	return append(steps, Step{
		Kind: n.Type, Schema: n.Schema, Table: n.Table, Rows: n.Rows, Cost: max(own, 0) * runs,
		Repeated: runs >= 2, RunsSubquery: n.runsSubquery(""), Unconditional: n.isCrossJoin(),
	})
}

// runsOf returns at most how often a child runs for one run of its parent.
func (n node) runsOf(child node) float64 {
	switch {
	case child.Cost == 0 || child.Type == "Materialize" || child.Type == "Memoize":
		return 1
	case child.Relationship == "SubPlan" && n.runsSubquery(child.Subplan):
		return n.Cost / child.Cost
	case child.Relationship == "Inner" && n.Type == "Nested Loop":
		return n.side("Outer").Rows
	}
	return 1
}

// runsSubquery reports whether a subplan of this name, or with "" any, runs for each row and is not hashed once.
func (n node) runsSubquery(name string) bool {
	expressions := n.Filter + n.JoinFilter + strings.Join(n.Output, "")
	return strings.Contains(strings.ReplaceAll(expressions, "hashed SubPlan", ""), cmp.Or(name, "SubPlan "))
}

func (n node) isCrossJoin() bool {
	inner := n.side("Inner")
	return n.Type == "Nested Loop" && n.JoinFilter+n.Filter == "" && n.side("Outer").Rows > 1 && inner.Rows > 1 && !inner.mayHoldCondition()
}

// mayHoldCondition reports whether the inner side of a nested loop may itself test its rows against the outer row.
func (n node) mayHoldCondition() bool {
	switch n.Type {
	case "Materialize":
		return false
	case "Seq Scan", "Append", "Nested Loop":
		return n.JoinFilter+n.Filter != "" || slices.ContainsFunc(n.Plans, node.mayHoldCondition)
	}
	return true
}

func (n node) side(relationship string) node {
	if at := slices.IndexFunc(n.Plans, func(child node) bool { return child.Relationship == relationship }); at >= 0 {
		return n.Plans[at]
	}
	return node{}
}
