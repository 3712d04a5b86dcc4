package joins

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// sketch writes a path as the tables that it passes, or for one join as its column. A ? follows a shared lookup.
func sketch(path Path) string {
	if len(path.Hops) == 1 {
		return path.Hops[0].SourceColumns[0]
	}
	var tables []string
	for i, hop := range path.Hops[1:] {
		if tables = append(tables, hop.From().Name); path.SharedLookup == i+1 {
			tables[i] += "?"
		}
	}
	return strings.Join(tables, " ")
}

func TestPathsKeepTheShortestAndDropDetours(t *testing.T) {
	for name, c := range map[string]struct {
		tables, from, to string
		want             []string
	}{
		"both refer to one table": {`
			billing id*
			tune id* billing>billing
			billing_name billing*>billing position*
			change id*
			change_tune change*>change tune*>tune
			change_name change*>change name*>billing_name
			note id* change>change tune>tune`, "tune", "billing_name", []string{"billing"}},
		"a shared lookup, and a log that avoids it only by a turn of its own": {`
			label id*
			disc id* label>label
			poster id* label>label
			change id*
			change_disc change*>change disc*>disc
			change_poster change*>change poster*>poster`, "disc", "poster", []string{"label?"}},
		"a real path beside a shared lookup": {`
			currency id*
			buyer id* currency>currency
			product id* currency>currency
			sale id* buyer>buyer
			line sale>sale product>product`, "buyer", "product", []string{"sale line", "currency?"}},
		"link tables": {`
			book id*
			writer id*
			audit book>book writer>writer
			book_writer_old:empty book>book writer>writer
			book_writers book>book writer>writer`, "book", "writer", []string{"book_writers", "audit", "book_writer_old"}},
		"several direct keys": {`
			colour id*
			hero id* eye>colour hair>colour skin>colour cape>colour
			vote hero>hero colour>colour`, "hero", "colour", []string{"eye", "hair", "skin", "cape"}},
		"a link beside a direct key": {`
			users id*
			projects id* owner>users
			project_users project>projects member>users
			visits project>projects visitor>users`, "projects", "users", []string{"owner", "project_users"}},
		"longer without multiplying": {`
			address id*
			store id* address>address
			buyer id* address>address store>store`, "buyer", "address", []string{"address", "store"}},
		"two roles of one account": {`
			account id*
			patient id* account!>account
			doctor id* account!>account
			clinic id* doctor>doctor
			visit patient>patient clinic>clinic`, "patient", "doctor", []string{"visit clinic", "account?"}},
		"two roles of one account, beside a direct key": {`
			account id*
			patient id* account!>account usual>doctor
			doctor id* account!>account
			clinic id* doctor>doctor
			visit patient>patient clinic>clinic`, "patient", "doctor", []string{"usual", "visit clinic", "account?"}},
		"a role and a part of one account": {`
			account id*
			patient id* account!>account
			account_photo account*>account`, "patient", "account_photo", []string{"account"}},
		"a table to itself through its link, both ways": {`
			member id* sponsor>member
			note id* writer>member editor>member
			follow follower*>member followed*>member`, "member", "member", []string{"sponsor", "sponsor", "follow", "follow"}},
		"a table to itself with no link of its own": {`
			airport id*
			gate id* airport>airport
			flight id* origin>airport destination>airport`, "airport", "airport", []string{"flight", "flight"}},
		"real paths before the shortest, which passes whoever wrote a row": {`
			firm id*
			login id* firm>firm
			article id* created_by>login LastModifiedBy>login
			sale id* firm>firm write_uid>login
			sale_line sale>sale article>article
			quote id* firm>firm
			quote_line quote>quote article>article`, "firm", "article", []string{"sale sale_line", "quote quote_line", "login"}},
		"an audit key after another, and on no detour": {`
			login id*
			firm id* create_uid>login
			sale id* create_uid>login seller>login firm>firm`, "sale", "login", []string{"seller", "create_uid"}},
		"a link with an ID of its own": {`
			town id*
			person id* town>town
			policy id* town>town
			holder id* person>person policy>policy role:text
			claim id* policy>policy`, "person", "claim", []string{"holder policy", "town? policy"}},
		"a link with an ID of its own, from the other end": {`
			town id*
			person id* town>town
			policy id* town>town
			holder id* person>person policy>policy role:text
			claim id* policy>policy`, "claim", "person", []string{"policy holder", "policy town?"}},
		"lines through their own document": {`
			firm id*
			article id*
			branch id* firm>firm
			sale id* firm>firm
			sale_line branch>branch sale>sale article>article`, "firm", "article", []string{"sale sale_line", "branch sale_line"}},
		"not through a view": {`
			a id*
			b id*
			both:view a_id~a b_id~b`, "a", "b", nil},
	} {
		d := parse(c.tables)
		var got []string
		for _, path := range d.graph().Paths(d.table(c.from), d.table(c.to), nil) {
			got = append(got, sketch(path))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// fewestJoins is the plain search that Paths must agree with.
func fewestJoins(keys []schema.Key, from, to *schema.Table, usable Filter) int {
	reached := map[*schema.Table]int{from: 0}
	for length := range MaxHops {
		for i := range keys {
			for _, hop := range []Hop{{&keys[i], false}, {&keys[i], true}} {
				at, started := reached[hop.From()]
				if _, known := reached[hop.To()]; started && at == length && !known && usable(hop.Key) {
					reached[hop.To()] = length + 1
				}
			}
		}
	}
	return reached[to]
}

func TestPathsAreSoundAndHoldAShortest(t *testing.T) {
	usable := func(key *schema.Key) bool { return len(key.SourceColumns[0])%5 != 0 }
	for seed := range uint64(300) {
		d := randomDatabase(rand.New(rand.NewPCG(seed, 2)), 14)
		keys := append(Infer(d.tables, d.declared), d.declared...)
		g, from := NewGraph(keys), d.tables[0]
		for _, to := range d.tables[1:] {
			shortest := 0
			for _, path := range g.Paths(from, to, usable) {
				visited := []*schema.Table{from}
				for _, hop := range path.Hops {
					if hop.From() != visited[len(visited)-1] || slices.Contains(visited, hop.To()) || !usable(hop.Key) {
						t.Fatalf("seed %d: the path %s is broken, loops or is barred", seed, sketch(path))
					}
					visited = append(visited, hop.To())
				}
				if visited[len(path.Hops)] != to {
					t.Fatalf("seed %d: the path %s ends elsewhere", seed, sketch(path))
				}
				if shortest == 0 || len(path.Hops) < shortest {
					shortest = len(path.Hops)
				}
			}
			if want := fewestJoins(keys, from, to, usable); shortest != want {
				t.Fatalf("seed %d: %s to %s takes %d joins, want %d", seed, from.SQL, to.SQL, shortest, want)
			}
		}
	}
}

func TestConnectAddsBridgesAndGivesEveryCondition(t *testing.T) {
	d := parse(`
		currency id*
		buyer id* currency>currency
		product id* currency>currency
		sale id* buyer_id~buyer
		line sale>sale product>product
		tag id*
		product_tag product>product tag>tag
		island id*`)
	bridges, keys := d.graph().Connect([]*schema.Table{d.table("buyer"), d.table("island"), d.table("product"), d.table("tag")}, nil)
	var got []string
	for _, bridge := range bridges {
		got = append(got, bridge.Name)
	}
	for _, key := range keys {
		got = append(got, Condition(key))
	}
	want := []string{
		"product_tag", "sale", "line", "product_tag.product = product.id", "product_tag.tag = tag.id",
		"sale.buyer_id = buyer.id (inferred)", "line.sale = sale.id", "line.product = product.id",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestConnectJoinsWhateverAShortPathReaches(t *testing.T) {
	all := func(*schema.Key) bool { return true }
	for seed := range uint64(300) {
		d := randomDatabase(rand.New(rand.NewPCG(seed, 3)), 14)
		keys, tables := append(Infer(d.tables, d.declared), d.declared...), d.tables[:4]
		_, used := NewGraph(keys).Connect(tables, nil)
		joined := groups{}
		for _, key := range used {
			joined.merge(key.Source, key.Target)
		}
		for i, from := range tables {
			for _, to := range tables[:i] {
				if length := fewestJoins(keys, from, to, all); length > 0 && length <= maxBridges+1 && joined.root(from) != joined.root(to) {
					t.Fatalf("seed %d: %s and %s are %d joins apart and not connected", seed, from.SQL, to.SQL, length)
				}
			}
		}
	}
}

func BenchmarkJoinsAroundAHub(b *testing.B) {
	d := largeDatabase(50_000)
	g, some := NewGraph(Infer(d.tables, nil)), []*schema.Table{d.tables[40_001], d.tables[10_000], d.tables[0], d.tables[777], d.tables[31_313], d.tables[9]}
	b.Run("Paths", func(b *testing.B) {
		for b.Loop() {
			g.Paths(some[0], some[3], nil)
			g.Paths(some[2], some[1], nil)
		}
	})
	b.Run("Connect", func(b *testing.B) {
		for b.Loop() {
			g.Connect(some, nil)
		}
	})
}

func TestATablesOwnKeyIsNotPolymorphic(t *testing.T) {
	d := parse(`
		venue id*
		ticket ticket_id* ticket_type:text
		passes pass_id pass_type:text
		remark id* subject_id subject_type:text`)
	for name, want := range map[string]int{"ticket": 0, "passes": 0, "remark": 1} {
		if got := len(d.graph().Polymorphics(d.table("venue"), d.table(name))); got != want {
			t.Errorf("%s has %d polymorphic references, want %d", name, got, want)
		}
	}
}

func TestFanOutNamesPathsThatMultiplyEachInItsOwnWay(t *testing.T) {
	d := parse(`
		guest id*
		passport guest*>guest
		stay id* guest>guest
		night stay>stay
		bill guest>guest`)
	for others, want := range map[string]int{"stay bill passport": 2, "stay night passport": 0, "stay night bill": 3} {
		var paths []Path
		for name := range strings.FieldsSeq(others) {
			paths = append(paths, d.graph().Paths(d.table("guest"), d.table(name), nil)[0])
		}
		if got := len(FanOut(paths)); got != want {
			t.Errorf("%s: %d paths conflict, want %d", others, got, want)
		}
	}
}
