package explore_test

import (
	"fmt"
	"testing"
)

func TestJoinsAreRankedAndSayWhereRowsMultiply(t *testing.T) {
	_, client := serve(t, `CREATE TABLE currency (code text PRIMARY KEY);
		CREATE TABLE customer (id int PRIMARY KEY, currency text REFERENCES currency, referrer int REFERENCES customer);
		CREATE TABLE passport (customer_id int PRIMARY KEY REFERENCES customer);
		CREATE TABLE product (id int PRIMARY KEY, currency text REFERENCES currency);
		CREATE TABLE "order" (year int, no int, customer_id int REFERENCES customer, PRIMARY KEY (year, no));
		CREATE TABLE line (y int, n int, product_id int REFERENCES product, FOREIGN KEY (y, n) REFERENCES "order");
		CREATE TABLE tag (id int PRIMARY KEY);
		CREATE TABLE product_tag (product_id int REFERENCES product, tag_id int REFERENCES tag, PRIMARY KEY (product_id, tag_id));
		CREATE TABLE island ()`)
	for names, want := range map[string][]string{
		"customer, product": {
			`FROM customer JOIN "order" ON "order".customer_id = customer.id JOIN line ON line.y = "order".year AND line.n = "order".no ` +
				`JOIN product ON product.id = line.product_id ["order" line] `,
			"FROM customer JOIN currency ON currency.code = customer.currency JOIN product ON product.currency = currency.code [product] currency",
		},
		"customer, passport": {"FROM customer JOIN passport ON passport.customer_id = customer.id [] "},
		"product, tag": {
			"FROM product JOIN product_tag ON product_tag.product_id = product.id JOIN tag ON tag.id = product_tag.tag_id [product_tag] ",
		},
		"customer, customer": {
			"FROM customer JOIN customer t2 ON t2.id = customer.referrer [] ", "FROM customer JOIN customer t2 ON t2.referrer = customer.id [t2] ",
		},
		"customer, island": nil,
	} {
		join := describe(t, client, names).Joins[0]
		var got []string
		for _, path := range join.Paths {
			got = append(got, fmt.Sprint(path.SQL, " ", path.Multiplies, " ", path.SharedLookup))
			client.SQL(t, "SELECT count(*) "+path.SQL).WantRows(t, "[[0]]")
		}
		if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) || (join.Note != "") != (want == nil) {
			t.Errorf("%s:\n got %q %s\nwant %q", names, got, join.Note, want)
		}
	}
	if path := describe(t, client, "line, tag").Joins[0].Paths[0]; path.SharedLookup != "" {
		t.Errorf("a junction table is taken for a lookup: %+v", path)
	}
}

func TestInheritanceShowsAndDoesNotMultiplyAJoin(t *testing.T) {
	_, client := serve(t, `CREATE TABLE city (id int PRIMARY KEY); CREATE TABLE capital () INHERITS (city); CREATE TABLE visit (id int REFERENCES city);
		INSERT INTO city VALUES (1); INSERT INTO capital VALUES (1); INSERT INTO visit VALUES (1)`)
	client.Call(t, "describe_table", table("city, capital")).Want(t, `"inheritedBy":["capital"]`, `"inherits":["city"]`)
	client.SQL(t, "SELECT count(*) "+describe(t, client, "visit, city").Joins[0].Paths[0].SQL).WantRows(t, "[[1]]")
}

func TestInferredKeysJoinAndAreMarked(t *testing.T) {
	_, client := serve(t, `CREATE TABLE author (id int PRIMARY KEY); CREATE TABLE book (id int PRIMARY KEY, author_id int);
		CREATE TABLE author_book (author_id int, book_id int REFERENCES book) PARTITION BY LIST (book_id);
		CREATE TABLE author_book_1 PARTITION OF author_book DEFAULT;
		INSERT INTO author VALUES (1); INSERT INTO book VALUES (1, 77); INSERT INTO author_book VALUES (1, 1)`)
	// The rows refute the direct key.
	for names, want := range map[string]string{
		"author, book": "[{FROM author JOIN author_book ON author_book.author_id = author.id JOIN book ON book.id = author_book.book_id " +
			"[author_book]  [author_book]}]",
		"author_book_1, book": "[{FROM author_book_1 JOIN book ON book.id = author_book_1.book_id []  []}]",
	} {
		paths := describe(t, client, names).Joins[0].Paths
		if got := fmt.Sprint(paths); got != want {
			t.Fatalf("%s:\n got %s\nwant %s", names, got, want)
		}
		client.SQL(t, "SELECT count(*) "+paths[0].SQL).WantRows(t, "[[1]]")
	}
}

func TestTheShortestPathIsNotCrowdedOutByALog(t *testing.T) {
	_, client := serve(t, `CREATE TABLE byline (id int PRIMARY KEY); CREATE TABLE story (id int PRIMARY KEY, byline int REFERENCES byline);
		CREATE TABLE byline_part (id int PRIMARY KEY, byline int REFERENCES byline); CREATE TABLE revision (id int PRIMARY KEY);
		CREATE TABLE revised_story (revision int REFERENCES revision, story int REFERENCES story, PRIMARY KEY (revision, story));
		CREATE TABLE revised_part (revision int REFERENCES revision, part int REFERENCES byline_part, PRIMARY KEY (revision, part))`)
	const want = "FROM story JOIN byline ON byline.id = story.byline JOIN byline_part ON byline_part.byline = byline.id"
	if paths := describe(t, client, "story, byline_part").Joins[0].Paths; len(paths) != 1 || paths[0].SQL != want {
		t.Errorf("got %+v", paths)
	}
}

func TestTheBridgesOfPathsThatAreLeftOutAreNamed(t *testing.T) {
	_, client := serve(t, `CREATE TABLE rider (id int PRIMARY KEY); CREATE TABLE course (id int PRIMARY KEY);
		CREATE TABLE heat (id int PRIMARY KEY, course int REFERENCES course); CREATE TABLE bike (rider int REFERENCES rider);
		DO $$ BEGIN FOR n IN 0..12 LOOP
			EXECUTE format('CREATE TABLE t%s (rider int REFERENCES rider, heat int REFERENCES heat)', n);
		END LOOP; END $$`)
	const want = "Other paths as short go through t3, t4, t5, t6, t7, t8, t9, t10, and 2 more."
	if join := describe(t, client, "rider, course").Joins[0]; len(join.Paths) != 3 || join.Note != want {
		t.Errorf("got %+v", join)
	}
}

func TestJoinsThatMultiplyEachOtherAreToBeAggregatedApart(t *testing.T) {
	_, client := serve(t, `CREATE TABLE guest (id int PRIMARY KEY); CREATE TABLE room (id int PRIMARY KEY);
		CREATE TABLE stay (id int PRIMARY KEY, guest int REFERENCES guest, room int REFERENCES room);
		CREATE TABLE bill (guest int REFERENCES guest); CREATE TABLE night (stay int REFERENCES stay)`)
	client.Call(t, "describe_table", table("guest, stay, bill")).Want(t, "The joins to stay and bill each multiply the rows of guest", "aggregate them apart")
	client.Call(t, "describe_table", table("guest, stay, room, night")).WantNone(t, "aggregate")
}

func TestALinkTableJoinsATableToItself(t *testing.T) {
	_, client := serve(t, `CREATE TABLE part (id int PRIMARY KEY); CREATE TABLE part_use (whole int REFERENCES part, piece int REFERENCES part);
		INSERT INTO part VALUES (1), (2); INSERT INTO part_use VALUES (1, 2)`)
	paths := describe(t, client, "part, part").Joins[0].Paths
	if len(paths) != 2 {
		t.Fatalf("got %+v", paths)
	}
	client.SQL(t, "SELECT part.id, t3.id "+paths[0].SQL+" UNION SELECT part.id, t3.id "+paths[1].SQL+" ORDER BY 1").WantRows(t, "[[1,2],[2,1]]")
}

func TestAPolymorphicReferenceIsExplained(t *testing.T) {
	_, client := serve(t, `CREATE TABLE photo (id int PRIMARY KEY); CREATE TABLE member (id int PRIMARY KEY); CREATE TABLE label (id int PRIMARY KEY);
		CREATE TABLE vote (member_id int, subject_type text, subject_id int);
		CREATE TABLE labelled_item (label_id int, content_type_id int, object_id int);
		CREATE TABLE fee (member_id int, member_type text)`)
	for names, want := range map[string]string{
		"vote, photo":  "vote.subject_id seems to refer to whichever table vote.subject_type names. If photo is one",
		"photo, label": "labelled_item.object_id seems to refer to whichever table labelled_item.content_type_id names. If photo is one",
	} {
		client.Call(t, "describe_table", table(names)).Want(t, want)
	}
	for _, names := range []string{"vote, member", "member, photo", "fee, photo"} {
		client.Call(t, "describe_table", table(names)).WantNone(t, "whichever")
	}
}
