package main

import "fmt"

// besidePsql holds queries whose plan a row cap could change. psql gets the same text, and stays connected.
func besidePsql(shrink int) []scenario {
	rows, people := 5_000_000/shrink, 100_000/shrink
	data := newDataset("events", events(rows), "CREATE INDEX ON event (happened_at);", fmt.Sprintf(`
		CREATE TABLE member AS SELECT n AS id, 'User' || n || '@example.com' AS email FROM generate_series(1, %[1]d) n;
		CREATE TABLE subscriber AS SELECT n AS id, 'user' || n || '@example.com' AS email FROM generate_series(%[1]d - 19, 2 * %[1]d - 20) n;`, people))
	beside := func(name, about string, nth func(int) query) scenario {
		return scenario{name: name, about: about, measure: parallelLatency, asks: sameSQL(nth, ours, psql), target: target{ratio: 1 / 1.2}}
	}
	return group("plan", "", data,
		beside("expression-join", fmt.Sprintf("Two tables of %d rows joined on `lower(email)`, with 20 matches", people), func(int) query {
			return query{sql: "SELECT m.id FROM member m JOIN subscriber s ON lower(m.email) = lower(s.email)", rows: 20}
		}),
		beside("anti-join", "The same tables: 20 rows with no match, where the planner expects half", func(int) query {
			return query{sql: "SELECT id FROM member m WHERE NOT EXISTS (SELECT FROM subscriber s WHERE s.id + 0 = m.id + " + fmt.Sprint(people) + ")", rows: 20}
		}),
		beside("rare-filter", fmt.Sprintf("%d rows: a filter that the planner overrates, in the order of an index", rows), func(i int) query {
			return query{sql: fmt.Sprintf("SELECT * FROM event WHERE id %% %d = %d ORDER BY happened_at", rows/10, 1+i%100), rows: 10, column: "id", value: 1 + i%100}
		}),
		beside("aggregate", "GROUP BY", func(i int) query {
			skipped := i % 1000
			return query{sql: fmt.Sprintf("SELECT kind, count(*) AS n, sum(amount) FROM event WHERE id > %d GROUP BY kind ORDER BY kind", 100*skipped),
				rows: 100, column: "n", value: rows/100 - skipped}
		}),
		beside("top-n", "ORDER BY with no index, and a LIMIT of its own", func(i int) query {
			highest := rows - 1 - i%1000
			return query{sql: fmt.Sprintf("SELECT * FROM event WHERE amount <= %d ORDER BY amount DESC LIMIT 100", highest), rows: 100, column: "amount", value: highest}
		}))
}
