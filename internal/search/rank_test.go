package search_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/joins"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

func TestAWholeNameRanksAboveItsRelatives(t *testing.T) {
	f := build("book_pending_update id book", "l_book_writer id book writer", "book_tag_raw id book", "book id", "writer id", "writer_alias id writer")
	f.wantFirst(t, "Which writers have the most books?", "book", "writer")
	f.wantFirst(t, "book", "book")
	f.wantFirst(t, "book_pending_update", "book_pending_update")
}

func TestBridgesComeWithTheTablesThatTheyJoin(t *testing.T) {
	f := build("pilot id", "airport id", "t1 id a>pilot", "t2 id b>t1 c>airport", "meal id")
	f.wantFirst(t, "Which airports has each pilot flown to?", "pilot", "airport", "t1", "t2")
}

func TestALongChainJoinsTwoTablesThatAreNamed(t *testing.T) {
	f := build("pilot id", "t1 id a>pilot", "t2 id b>t1", "t3 id c>t2", "t4 id d>t3", "airport id e>t4", "meal id f>pilot")
	f.wantFirst(t, "Which airports has each pilot flown to?", "pilot", "airport", "t1", "t2", "t3", "t4")
}

func TestAnotherWordCountsOnlyWhereTheQuestionsOwnIsInNoName(t *testing.T) {
	f := build("suppliers id", "staff id", "employee id", "orders id", "inventory id")
	f.wantFirst(t, "What sold out of our stock?", "orders", "inventory")
	f.wantFirst(t, "vendors", "suppliers")
	if got := names(f.rank(t, "employees").Matches); !slices.Equal(got, []string{"employee"}) {
		t.Errorf("employees finds %v", got)
	}
}

func TestOneNeighbourhoodAnswersForTheWholeQuestion(t *testing.T) {
	f := build("hr.member id", "gym.member id", "gym.locker id m>gym.member", "school.locker id")
	f.wantFirst(t, "How many members have a locker?", "gym.member", "gym.locker")
	f = build("client id", "client_old id", "quote_old id", "quote id c>client")
	f.wantFirst(t, "How many quotes does each client have?", "client", "quote")
}

func TestARareWordOutweighsACommonOne(t *testing.T) {
	f := build("a id status", "b id status", "c id status", "d id torque")
	f.wantFirst(t, "status torque", "d")
}

func TestNamesAreFoundInOtherSpellings(t *testing.T) {
	f := build("tblshipment id", "cust id", "person first_name", "companies id", "page id", "log_2031 id", "log_2032 id", "total id", "予約 id")
	for question, want := range map[string]string{
		"shipments": "tblshipment", "customers": "cust", "firstname": "person", "company": "companies",
		"log_2032": "log_2032", "total": "total", "先週の予約は何件ですか": "予約",
	} {
		f.wantFirst(t, question, want)
	}
	if found := f.rank(t, "age").Matches; found != nil {
		t.Errorf("age is found inside %v", names(found))
	}
}

func TestAbbreviationsAreFound(t *testing.T) {
	f := build("pkg_mst id", "bldg id", "apt id", "trn id", "prjlead id", "cart id", "invoice id", "invc id", "cost id")
	for question, want := range map[string]string{
		"packages": "pkg_mst", "buildings": "bldg", "apartments": "apt", "transactions": "trn", "project leads": "prjlead",
		"chariots": "", "coasts": "", "invoices": "invoice",
	} {
		if got := strings.Join(names(f.rank(t, question).Matches), " "); got != want {
			t.Errorf("%q finds %q, want %q", question, got, want)
		}
	}
}

func TestAWordBeatsOneThatOnlySharesItsStem(t *testing.T) {
	f := build("parking id", "city_park id", "training id")
	f.wantFirst(t, "How many parks are there?", "city_park")
	f.wantFirst(t, "Is there parking at the parks?", "city_park", "parking")
	f.wantFirst(t, "How many were trained?", "training")
}

func TestASentenceBringsWhatItsTablesReferTo(t *testing.T) {
	f := build("login id last_name", "badge id l>login", "door id", "swipe id b>badge d>door", "visitor id last_name")
	for question, want := range map[string]bool{"Who made the most swipes?": true, "swipes": false} {
		got := names(f.rank(t, question).Matches)
		if slices.Contains(got, "login") != want || slices.Contains(got, "visitor") {
			t.Errorf("%q finds %v", question, got)
		}
	}
}

func TestAnOpenWordBringsTheFiguresWithinTwoKeys(t *testing.T) {
	f := build("farm id name=Hilltop", "field id f>farm", "season id", "harvest id tons# f>field s>season", "fence id f>field",
		"other.survey id yield#")
	for question, want := range map[string]string{
		"How much did Hilltop produce?":  "farm field harvest season",
		"Hilltop output":                 "farm field harvest season",
		"What was the yield of Hilltop?": "farm field harvest season",
		"Is there a farm named Hilltop?": "farm field",
	} {
		got := slices.DeleteFunc(names(f.rank(t, question).Matches), func(name string) bool { return name == "other.survey" })
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%q finds %v, want %s", question, got, want)
		}
	}
}

func TestWhatSeveralMatchesReferToComesAlong(t *testing.T) {
	f := build("port.crew id", "boat id", "judge id", "heat id knots b>boat j>judge", "final id knots b>boat")
	got := names(f.rank(t, "Which crew has the most knots?").Matches)
	if !slices.Contains(got, "boat") || slices.Contains(got, "judge") {
		t.Errorf("found %v", got)
	}
}

func TestANameInAnotherSchemaHidesNoOtherWordInThisOne(t *testing.T) {
	f := build("a.vendors id", "a.packages id", "b.suppliers id", "b.pkg id")
	f.query.Schema = "b"
	f.wantFirst(t, "vendors", "b.suppliers")
	f.wantFirst(t, "packages", "b.pkg")
}

func TestAWordFindsTheValueThatItIsDerivedFrom(t *testing.T) {
	f := build("port id land=Brazil|Norway|China|Chile|Hungary|Austria|Australia|Iran|Peru|Peruvian")
	for word, want := range map[string]string{
		"Brazilian": "[{land [Brazil]}]", "Norwegian": "[{land [Norway]}]", "chinese": "[{land [China]}]",
		"Hungarian": "[{land [Hungary]}]", "Austrian": "[{land [Austria]}]", "Peruvian": "[{land [Peruvian]}]", "Iraqi": "[]",
	} {
		ranking := f.rank(t, "Which ports are "+word+"?")
		if got := fmt.Sprint(ranking.Mentioned(f.query.Values[ranking.Matches[0].Table])); got != want {
			t.Errorf("%s mentions %s, want %s", word, got, want)
		}
	}
}

func TestSortingIsNotAnOrder(t *testing.T) {
	f := build("orders id", "height id", "shelf id height")
	f.wantFirst(t, "List them by height in descending order", "height")
	f.wantFirst(t, "How many orders are there now?", "orders")
}

func TestMentionedValues(t *testing.T) {
	f := build("brand id name=Acme~Tools|Acme|Blue~Sky~Paints|The~Works|Spiderman|A|No|Brand~X~Paints", "lot id state=shipped|on~hold",
		"gear id kind=X-Rays|Air~Boats|Air~Guns|Toy~Boats|Red~Yo-Yo")
	for question, want := range map[string]string{
		"What does Acme Tools sell?":            "[{name [Acme Tools Acme]}]",
		"Which brands are like blue sky?":       "[{name [Blue Sky Paints]}]",
		"Is there a Spider-Man brand?":          "[{name [Spiderman]}]",
		"Is there a brand with no name at all?": "[]",
		`Is there a brand named "A"?`:           "[{name [A]}]",
		"Which ones are we shipping today?":     "[{state [shipped]}]",
		"Do we have any xrays or an airboat?":   "[{kind [X-Rays Air Boats]}]",
		"Do we have any yoyos?":                 "[{kind [Red Yo-Yo]}]",
		"Do we have any toyguns?":               "[]",
		"what does sky sell to us?":             "[{name [Blue Sky Paints]}]",
	} {
		ranking, got := f.rank(t, question), []search.ColumnValues{}
		for _, m := range ranking.Matches {
			got = append(got, ranking.Mentioned(f.query.Values[m.Table])...)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%q mentions %v, want %s", question, got, want)
		}
	}
}

func TestAPlainWordIsScannedForOnlyIfItIsMuchOfTheQuestion(t *testing.T) {
	f := build("pilot id licence", "airport id runway city=Oslo")
	for question, want := range map[string]string{
		"where did xanthe go last week?":                     "[xanthe]",
		"Xanthe is a pilot since when?":                      "[xanthe]",
		"How many diversions did we have?":                   "[diversion diversions]",
		"Which pilots went to oslo last year?":               "[]",
		"Which pilots have a licence to land on any runway?": "[]",
	} {
		if got := fmt.Sprint(f.rank(t, question).UnknownPhrases()); got != want {
			t.Errorf("%q scans for %s, want %s", question, got, want)
		}
	}
}

func TestTablesWithoutAKeyMeetInAColumnThatBothHave(t *testing.T) {
	f := build("mine id region_name=Andes|Urals first_name=Ann", "well id region_name=Andes|Gobi first_name=Bob", "truck id depot_id", "driver id depot_id")
	for question, want := range map[string]string{
		"Which regions have both mines and wells?": "region_name",
		"The first name of all mines and wells":    "",
		"Which drivers could take which trucks?":   "depot_id",
	} {
		got, matches := "", f.rank(t, question).Matches
		for _, key := range f.Keys(f.query, matches) {
			if got += key.SourceColumns[0]; !key.Inferred {
				t.Errorf("%s is not marked", joins.Condition(key))
			}
		}
		if got != want {
			t.Errorf("%q joins on %q, want %q", question, got, want)
		}
	}
}

func TestACancelledSearchStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	f := build("book id")
	f.query.Question = search.Parse("book")
	if _, err := f.Rank(ctx, f.query); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}

var nouns = strings.Fields("anchor basket candle dolphin engine falcon garden hammer island jacket kettle lantern 倉庫 注文")

func randomTables(random *rand.Rand, count int) (definitions []string) {
	noun := func() string { return nouns[random.IntN(len(nouns))] }
	var names []string
	for i := range count {
		name := fmt.Sprintf("s%d.%s_%s_%d", random.IntN(3), noun(), noun(), i)
		fields := []string{name, "id", noun(), "kind=" + noun() + "|" + noun() + "~" + noun()}
		for key := range min(i, random.IntN(3)) {
			fields = append(fields, fmt.Sprintf("ref%d>%s", key, names[random.IntN(i)]))
		}
		names, definitions = append(names, name), append(definitions, strings.Join(fields, " "))
	}
	return definitions
}

func TestPagesHoldEveryMatchOnceAndNothingOutOfScope(t *testing.T) {
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 0))
		definitions := randomTables(random, 1+random.IntN(40))
		f, sought := build(definitions...), nouns[random.IntN(len(nouns))]
		f.query.Schema, f.query.Limit = []string{"", "s1"}[random.IntN(2)], 5+random.IntN(10)
		question := sought + strings.Repeat(" of the "+nouns[random.IntN(len(nouns))], random.IntN(3))
		var all []string
		for total := 1; len(all) < total; f.query.Offset = len(all) {
			ranking := f.rank(t, question)
			if total = ranking.Total; len(ranking.Matches) == 0 && len(all) < total {
				t.Fatalf("seed %d: the page at %d of %d is empty", seed, len(all), total)
			}
			all = append(all, names(ranking.Matches)...)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
			t.Errorf("seed %d: a table is on two pages: %v", seed, all)
		}
		for _, definition := range definitions {
			name, _, _ := strings.Cut(definition, " ")
			inScope, found := strings.HasPrefix(name, f.query.Schema), slices.Contains(all, name)
			if found && !inScope || !found && inScope && strings.Contains(name, sought) {
				t.Errorf("seed %d: %q in %q finds %s: %v", seed, question, f.query.Schema, name, found)
			}
		}
	}
}

func TestAnExactNameComesFirst(t *testing.T) {
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 1))
		definitions, sought := randomTables(random, 1+random.IntN(40)), nouns[random.IntN(len(nouns))]
		f := build(append(definitions, sought+" id")...)
		f.wantFirst(t, strings.ToUpper(sought), sought)
	}
}

func TestAnyTextCanBeSearchedFor(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	f := build(randomTables(random, 30)...)
	pieces := append([]string{" ", " ", `"`, "'", "“", ".", "_", "é", "\u0301", "ß", "7", "s", "i", "y", "\xff", "order", " by ", "倉", "ー", "½", "ǅ"}, nouns...)
	for range 500 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		first := f.rank(t, text.String())
		if again := f.rank(t, text.String()); !slices.Equal(first.Matches, again.Matches) {
			t.Fatalf("%q ranks %v and then %v", text.String(), names(first.Matches), names(again.Matches))
		}
		for _, phrase := range first.Phrases() {
			if phrase == "" {
				t.Fatalf("%q has an empty phrase", text.String())
			}
		}
	}
}

func BenchmarkRank(b *testing.B) {
	f := build(randomTables(rand.New(rand.NewPCG(1, 1)), 10_000)...)
	f.query.Values = nil
	for b.Loop() {
		f.rank(b, "How many lanterns does each island have in its gardens?")
	}
}
