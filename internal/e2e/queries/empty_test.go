package queries_test

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const library = `CREATE TYPE format AS ENUM ('Paperback', 'Hardback', 'Audio');
	CREATE TABLE authors (id int, name text, email citext, sex char(1), country char(3));
	INSERT INTO authors VALUES (1, 'Émile Zola', 'Zola@example.com', 'M', 'FR'), (2, 'Flann O''Brien', 'flann@example.com', 'M', 'IE'),
		(3, 'Tove Jansson', NULL, 'F', 'FI');
	CREATE SCHEMA shop; CREATE TABLE shop."Books" (author_id int, name varchar(50), format format, tags text[], details jsonb, stock int);
	INSERT INTO shop."Books" VALUES (1, 'GERMINAL', 'Paperback', '{Mining}', '{"cover": {"colour": "Red"}, "api_key": "leak"}', 0),
		(2, 'THE THIRD POLICEMAN', 'Hardback', '{Bicycles,Comedy}', '{"cover": {"password": "leak"}}', 5);
	CREATE TABLE loans AS SELECT n AS id, n % 3 AS state, timestamp '2024-03-01 09:00' + n * interval '1 day' AS due FROM generate_series(1, 9) n;
	INSERT INTO shop."Books" (name) SELECT md5(n::text) FROM generate_series(1, 40) n`

func wantNotes(t *testing.T, client *servertest.Client, notes map[string]string) {
	t.Helper()
	for sql, want := range notes {
		page := client.SQL(t, sql).Page(t)
		if want == "" && page.Note != "" || page.Truncated {
			t.Errorf("%s gave the note: %s", sql, page.Note)
		}
		servertest.WantAll(t, sql+" gave: "+page.Note, want)
		servertest.WantNone(t, page.Note, "leak")
	}
}

func TestAnEmptyResultGetsTheNearestStoredValues(t *testing.T) {
	_, client := advised(t, library)
	const joined = `FROM authors a JOIN shop."Books" AS b ON b.author_id = a.id `
	wantNotes(t, client, map[string]string{
		`SELECT * FROM shop."Books" WHERE name = 'germinal'`:                                             `No row of shop."Books" has name = 'germinal'. Nearest stored: 'GERMINAL'.`,
		`SELECT count(*) ` + joined + `WHERE a.name = 'Emile Zola'`:                                      `No row of authors has name = 'Emile Zola'. Nearest stored: 'Émile Zola'.`,
		`SELECT sum(stock) ` + joined + `AND 'Third Policeman' = b.name`:                                 `Nearest stored: 'THE THIRD POLICEMAN'.`,
		`SELECT 1 ` + joined + `WHERE b.name IN ('GERMINLA', 'x') AND sex = 'M'`:                         `name = 'GERMINLA'. Nearest stored: 'GERMINAL'.`,
		`SELECT 1 ` + joined + `WHERE b.name LIKE '%police%'`:                                            `Nearest stored: 'THE THIRD POLICEMAN'.`,
		`SELECT 1 FROM authors WHERE name = 'Flann OBrien'::text`:                                        `'Flann O''Brien'`,
		`SELECT 1 FROM authors WHERE lower(name) = 'Tove Jansson'`:                                       `lower(name) = 'Tove Jansson'. Nearest stored: 'tove jansson'.`,
		`SELECT 1 FROM authors WHERE coalesce(country, '') = 'fr'`:                                       `Nearest stored: 'FR'.`,
		`SELECT 1 FROM authors WHERE sex = 'female'`:                                                     `Nearest stored: 'F', 'M'.`,
		`SELECT 1 FROM shop."Books" WHERE format::text = 'paperback'`:                                    `Nearest stored: 'Paperback'.`,
		`SELECT 1 FROM shop."Books" WHERE tags && '{comedy}'`:                                            `Nearest stored: 'Comedy'.`,
		`SELECT 1 FROM shop."Books" WHERE 'comedy' = ANY (tags)`:                                         `Nearest stored: 'Comedy'.`,
		`SELECT 1 FROM shop."Books" WHERE details->'cover'->>'colour' = 'red'`:                           `Nearest stored: 'Red'.`,
		`SELECT 1 FROM shop."Books" WHERE name = 'Moominsummer Madness'`:                                 `Stored values look like '`,
		`SELECT count(*) FROM loans WHERE state = 3`:                                                     `No row of loans has state = 3. Nearest stored: 2, 1, 0.`,
		`SELECT count(*) FROM loans WHERE due = '2024-03-02'`:                                            `Nearest stored: '2024-03-02 09:00:00'.`,
		`SELECT EXISTS (SELECT FROM authors WHERE country = 'fr')`:                                       `Nearest stored: 'FR'.`,
		`SELECT round(100.0 * count(*) FILTER (WHERE sex = 'f') / count(*), 2) FROM authors`:             `Nearest stored: 'F'.`,
		`WITH w AS (SELECT * FROM authors) SELECT 1 FROM w WHERE name = 'Zola'`:                          `Nearest stored: 'Émile Zola'`,
		`SELECT 1 FROM authors WHERE id IN (SELECT author_id FROM shop."Books" WHERE name = 'Germinal')`: `'GERMINAL'`,
	})
}

func TestAZeroAmongLabelsGetsANote(t *testing.T) {
	_, client := advised(t, library+`; CREATE TABLE closed AS SELECT 1 AS n; ALTER TABLE closed ENABLE ROW LEVEL SECURITY`)
	const female, noPolicy = "Nearest stored: 'F'.", "No row security policy"
	wantNotes(t, client, map[string]string{
		`SELECT l.id, count(a.id) FROM loans l LEFT JOIN authors a ON a.id = l.id AND a.sex = 'f' GROUP BY 1`: female,
		`SELECT 'women', count(*) FROM authors WHERE sex = 'f'`:                                               female,
		`SELECT 'women', round(avg(id), 1) FROM authors WHERE sex = 'f'`:                                      female,
		`SELECT count(*) FILTER (WHERE sex = 'f'), count(*) FROM authors`:                                     female,
		`SELECT country, sum(CASE WHEN sex = 'f' THEN 1 ELSE 0 END) "Women" FROM authors GROUP BY 1`:          female,
		`WITH w AS (SELECT count(*)::int AS n FROM authors WHERE sex = 'f') SELECT 'women', * FROM w`:         female,
		`SELECT count(*) n, 'x' FROM closed`:                                                                  noPolicy,
		`SELECT json_build_object('n', count(*)) FROM closed`:                                                 noPolicy,
		`SELECT 'a', count(*) FROM authors UNION ALL SELECT 'b', count(*) FROM closed`:                        noPolicy,
		`SELECT 'women', count(*) FROM authors WHERE sex = 'F' AND id = 1`:                                    "",
	})
}

func TestAPatternOnAPaddedColumnGetsTheFix(t *testing.T) {
	_, client := advised(t, `CREATE TABLE firms AS SELECT 'ACME LTD'::char(20) AS name`)
	wantNotes(t, client, map[string]string{
		`SELECT 1 FROM firms WHERE name LIKE 'ACME LTD'`: "padded with blanks that LIKE does not ignore: write rtrim(name).",
		`SELECT 1 FROM firms WHERE name ILIKE '%ltd'`:    "write rtrim(name).",
	})
	client.SQL(t, `SELECT 1 FROM firms WHERE name LIKE 'acme%' OR name = 'acme' OR rtrim(name) LIKE 'acme'`).WantNone(t, "padded")
}

func TestATrueZeroGetsNoNote(t *testing.T) {
	_, client := advised(t, library)
	wantNotes(t, client, map[string]string{
		`SELECT count(*) FROM authors WHERE name = 'Tove Jansson' AND sex = 'M'`:                               "",
		`SELECT 1 FROM authors WHERE email = 'zola@EXAMPLE.com' AND country = 'IE '`:                           "",
		`SELECT 1 FROM authors WHERE name ILIKE '%ZOLA' AND sex IN ('F') AND id = 99`:                          "",
		`SELECT 1 FROM shop."Books" WHERE format = 'Audio'`:                                                    "",
		`SELECT * FROM loans WHERE id = 10 OR due = '2025-01-01' OR state > 5`:                                 "",
		`SELECT stock FROM shop."Books" WHERE name IN ('GERMINAL', 'germinal')`:                                "",
		`SELECT count(*) FROM authors WHERE sex = 'F' OR name = 'emile zola'`:                                  "",
		`SELECT 1 FROM (SELECT upper(name) AS name, id FROM authors) s WHERE name = 'TOVE JANSSON' AND id = 1`: "",
	})
}

func TestHintsKeepToRightsAndSecrets(t *testing.T) {
	_, client := advised(t, library+`; CREATE TABLE users (team text, name text, password text);
		INSERT INTO users VALUES ('ours', 'Ann', 'leak'), ('theirs', 'Anne leak', 'leak');
		ALTER TABLE users ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON users USING (team = 'ours');
		CREATE TABLE leaks (); REVOKE ALL ON leaks FROM :reader`)
	wantNotes(t, client, map[string]string{
		`SELECT 1 FROM users WHERE name = 'Anne'`:                       `No row of users that this role sees has name = 'Anne'. Nearest stored: 'Ann'.`,
		`SELECT 1 FROM users WHERE password = 'LEAK'`:                   "[hidden]",
		`SELECT 1 FROM shop."Books" WHERE details->>'api_key' = 'LEAK'`: "[hidden]",
		`SELECT 1 FROM shop."Books" WHERE details->>'cover' = 'x'`:      `Nearest stored: '{"colour": "Red"}'.`,
		`SELECT 1 FROM shop."Books" WHERE details::text LIKE '%LEAK%'`:  "",
		`SELECT 1 FROM pg_tables WHERE tablename = 'LEAKS'`:             "",
	})
}

func TestHintsReachPastTheFirstRows(t *testing.T) {
	_, client := advised(t, `CREATE TABLE parts AS SELECT 'Part ' || md5(n::text) AS code FROM generate_series(1, 30000) n;
		INSERT INTO parts VALUES ('Widget Deluxe'); CREATE INDEX ON parts (code); ANALYZE parts;
		CREATE TABLE unindexed AS SELECT n::text AS code FROM generate_series(1, 21000) n; INSERT INTO unindexed VALUES ('Widget Deluxe')`)
	wantNotes(t, client, map[string]string{
		`SELECT 1 FROM parts WHERE code = 'widget delux'`:                   `Nearest stored: 'Widget Deluxe'.`,
		`SELECT 1 FROM unindexed WHERE code = 'WIDGET DELUXE'`:              `Nearest stored: 'Widget Deluxe'.`,
		`SELECT 1 FROM unindexed WHERE code = 'deluxe'`:                     `Nearest stored: 'Widget Deluxe'.`,
		`SELECT 1 FROM parts WHERE code = 'Widget Deluxe' AND code IS NULL`: "",
	})
}

func TestAValueIsNeverCalledAbsentOnAGuess(t *testing.T) {
	_, client := advised(t, `CREATE VIEW endless AS SELECT CASE n % 2 WHEN 0 THEN 'Even' ELSE 'Odd' END AS parity, 'No ' || n AS label
		FROM (SELECT generate_series(1, 100000000000) AS n) numbers`)
	wantNotes(t, client, map[string]string{
		`SELECT 1 FROM endless WHERE parity = 'even' LIMIT 0`:          `Could not check in time whether endless has parity = 'even'. Stored values include 'Even'.`,
		`SELECT 1 FROM endless WHERE label = 'No 99999999999' LIMIT 0`: "",
	})
}

func TestHintsKeepOddNamesAndValuesAsText(t *testing.T) {
	_, client := advised(t, `CREATE TABLE "a'b"";--" AS SELECT 'It''s 100%_\' AS "value"", 1 --"`)
	wantNotes(t, client, map[string]string{
		`SELECT 1 FROM "a'b"";--" WHERE lower("value"", 1 --" -- why
			) = $q$IT'S 100%_\$q$`: `Nearest stored: 'it''s 100%_\'.`,
	})
}

func TestAnEmptyResultSaysWhenRowSecurityMayBeWhy(t *testing.T) {
	d, client := advised(t, `CREATE TABLE closed AS SELECT 1 AS n; CREATE TABLE filtered AS TABLE closed; CREATE TABLE open AS TABLE closed;
		ALTER TABLE closed ENABLE ROW LEVEL SECURITY; CREATE POLICY others ON closed TO current_user USING (true);
		ALTER TABLE filtered ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY p ON filtered USING (n > 1);
		ALTER TABLE open ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON open USING (true);
		CREATE VIEW inner_view AS TABLE filtered; CREATE VIEW outer_view AS TABLE inner_view; CREATE VIEW as_owner AS TABLE closed`)
	wantNotes(t, client, map[string]string{
		"SELECT count(*) FROM closed":                "No row security policy lets this role see any row of closed,",
		"SELECT * FROM open JOIN filtered USING (n)": "Because of row security, this role may not see all rows of filtered.",
		"SELECT max(n) FROM outer_view":              "may not see all rows of outer_view.",
		"SELECT * FROM as_owner WHERE n = 2":         "",
		"SELECT * FROM open WHERE n = 2":             "",
		"SELECT count(*) + 1 FROM closed":            "",
	})
	// PostgreSQL 15 added the option.
	if _, err := d.Owner.Try("ALTER VIEW as_owner SET (security_invoker = on)"); err == nil {
		wantNotes(t, client, map[string]string{"SELECT * FROM as_owner": "may not see all rows of as_owner."})
	}
}

func TestATimeoutGivesTheCostliestStepsAndTheIndexes(t *testing.T) {
	_, client := advised(t, `CREATE TABLE events (id int, kind text, salary int) PARTITION BY HASH (id);
		CREATE TABLE events_0 PARTITION OF events FOR VALUES WITH (MODULUS 2, REMAINDER 0);
		CREATE TABLE events_1 PARTITION OF events FOR VALUES WITH (MODULUS 2, REMAINDER 1);
		INSERT INTO events SELECT n, 'k' FROM generate_series(1, 20000) n; CREATE TABLE logs AS SELECT id FROM events;
		CREATE INDEX ON events (id, lower(kind)); CREATE INDEX ON events (salary); CREATE INDEX ON events ((salary + 1));
		CREATE TABLE vault AS TABLE logs; CREATE VIEW front AS TABLE vault; ANALYZE;
		REVOKE ALL ON events, events_0, events_1, vault FROM :reader; GRANT SELECT (id, kind) ON events TO :reader`, "--timeout", "1s")
	reply := client.SQL(t, "SELECT count(*) FROM events, logs, front")
	reply.WantError(t, "Timeout", "costliest steps: Nested Loop with no join condition", "events has (id, lower(kind))", "logs has none")
	reply.WantNone(t, "salary", "vault", "events_")
	client.SQL(t, "SELECT sum((SELECT count(*) FROM logs WHERE logs.id + e.id > 0)) FROM events e, generate_series(1, 1000) g WHERE e.id + g > 0").
		WantError(t, "Seq Scan on logs repeated for each outer row")
}
