package plan

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func scan(relationship, table string, cost, rows int) string {
	return fmt.Sprintf(`{"Node Type":"Seq Scan","Parent Relationship":%q,"Subplan Name":"SubPlan 1","Relation Name":%q,"Total Cost":%d,"Plan Rows":%d}`,
		relationship, table, cost, rows)
}

func TestTheCostliestStepComesFirst(t *testing.T) {
	for root, want := range map[string]Step{
		`"Node Type":"Sort","Total Cost":900,"Plans":[` + scan("Outer", "a", 100, 9) + `]`: {Kind: "Sort", Cost: 800},
		`"Node Type":"Limit","Total Cost":1,"Plans":[` + scan("Outer", "a", 100, 9) + `]`:  {Kind: "Seq Scan", Table: "a", Rows: 9, Cost: 100},
		`"Node Type":"Seq Scan","Total Cost":5000,"Filter":"(SubPlan 1)","Plans":[` + scan("SubPlan", "b", 100, 1) + `]`: {
			Kind: "Seq Scan", Table: "b", Rows: 1, Cost: 5000, Repeated: true},
		`"Node Type":"Seq Scan","Total Cost":5000,"Filter":"(hashed SubPlan 1)","Plans":[` + scan("SubPlan", "b", 100, 1) + `]`: {
			Kind: "Seq Scan", Cost: 4900},
		`"Node Type":"Seq Scan","Total Cost":5000,"Filter":"(a > (SubPlan 1))"`: {Kind: "Seq Scan", Cost: 5000, RunsSubquery: true},
		`"Node Type":"Nested Loop","Total Cost":9000,"Plans":[` + scan("Outer", "a", 100, 10) + "," + scan("Inner", "b", 50, 10) + `]`: {
			Kind: "Nested Loop", Cost: 8400, Unconditional: true},
		`"Node Type":"Nested Loop","Total Cost":700,"Join Filter":"x","Plans":[` + scan("Outer", "a", 100, 10) + "," + scan("Inner", "b", 50, 10) + `]`: {
			Kind: "Seq Scan", Table: "b", Rows: 10, Cost: 500, Repeated: true},
	} {
		if steps, err := Steps([]byte(`[{"Plan":{` + root + `}}]`)); err != nil || steps[0] != want {
			t.Errorf("%s\n got %+v, %v\nwant %+v first", root, steps, err, want)
		}
	}
	for _, text := range []string{"", "[]", "Seq Scan on a"} {
		if _, err := Steps([]byte(text)); err == nil {
			t.Errorf("%q is no plan", text)
		}
	}
}

func randomNode(random *rand.Rand, depth int) node {
	n := node{Type: []string{"Nested Loop", "Hash Join", "Materialize"}[random.IntN(3)], Cost: 1 + random.Float64()*1000, Rows: float64(random.IntN(50))}
	for _, relationship := range []string{"Outer", "Inner", "SubPlan"}[:random.IntN(min(depth, 3)+1)] {
		child := randomNode(random, depth-1)
		child.Relationship = relationship
		n.Plans, n.Cost = append(n.Plans, child), n.Cost+child.Cost*50
	}
	return n
}

func TestTheStepsCostsAddUpToThePlans(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 500 {
		root, sum := randomNode(random, 4), 0.0
		for _, step := range root.appendSteps(nil, 1) {
			sum += step.Cost
		}
		if math.Abs(sum/root.Cost-1) > 1e-9 {
			t.Fatalf("the steps cost %g and the plan %g", sum, root.Cost)
		}
	}
}
