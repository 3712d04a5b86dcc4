package main

import (
	"fmt"
	"slices"
	"strings"
)

const (
	rowCap  = 500
	rentals = 16_044
	films   = 1000
)

// Rental ids have no gap from 2 to 301, and are stored in that order.
func rentalID(i int) int { return 2 + i%300 }

func narrowRows(i int) query {
	id := rentalID(i)
	return query{sql: fmt.Sprintf("SELECT * FROM rental WHERE rental_id >= %d ORDER BY rental_id LIMIT 500", id),
		rows: rowCap, column: "rental_id", value: id}
}

func wideRows(i int) query {
	id := 1 + i%(films-rowCap)
	return query{sql: fmt.Sprintf("SELECT * FROM film WHERE film_id >= %d ORDER BY film_id LIMIT 500", id),
		rows: rowCap, column: "film_id", value: id}
}

func allRows(i int) query {
	id := rentalID(i)
	return query{sql: fmt.Sprintf("SELECT * FROM rental WHERE rental_id >= %d", id),
		rows: rowCap, uncapped: rentals - id + 1, column: "rental_id", value: id}
}

func oneFilm(i int) query {
	id := 1 + i%films
	return query{sql: fmt.Sprintf("SELECT film_id, title, rental_rate FROM film WHERE film_id = %d", id),
		rows: 1, column: "film_id", value: id}
}

func filmByID(i int) call {
	id := 1 + i%films
	return call{tool: "film-by-id", args: args{"id": id}, rows: 1, column: "film_id", value: id, shapedLike: toolbox}
}

func pagilaTable(i int) string {
	return pick(i, "film", "customer", "rental", "address", "inventory", "staff", "actor")
}

var describeAsks = asks{
	ours: func(i int) call { return describe(pagilaTable(i)) },
	toolbox: func(i int) call {
		return call{tool: "list_tables", args: args{"table_names": pagilaTable(i)}, rows: 1, column: "object_name", value: pagilaTable(i)}
	},
	dbhub: func(i int) call {
		return call{tool: "search_objects", rows: 1, column: "name", value: pagilaTable(i),
			args: args{"object_type": "table", "schema": "public", "pattern": pagilaTable(i), "detail_level": "full"}}
	},
}

// The peers list partitions and no views. We list views, and fold partitions into their parent.
var listAsks = asks{
	ours: func(int) call {
		return call{tool: "list_tables", args: args{}, rows: 23, column: "table_name", value: "actor"}
	},
	toolbox: func(int) call {
		return call{tool: "list_tables", args: args{"output_format": "simple"}, rows: 22, column: "object_name", value: "actor"}
	},
	dbhub: func(int) call {
		return call{tool: "search_objects", args: args{"object_type": "table", "schema": "public"}, rows: 22, column: "name", value: "actor"}
	},
}

// questionAsks asks for the number of films in a category, which the question spells in lower case.
func questionAsks() asks {
	category := func(question int) string { return pick(question, "Horror", "Comedy", "Documentary", "Animation") }
	answer := func(question int) query {
		return query{rows: 1, column: "name", value: category(question), sql: "SELECT name, count(*) FROM category " +
			"JOIN film_category USING (category_id) WHERE name = '" + category(question) + "' GROUP BY name"}
	}
	all := sameSQL(func(i int) query {
		question := (i - 1) / 3
		return pick(i-1,
			query{rows: anyRows, column: "table_name", value: "actor", sql: "SELECT table_name, string_agg(column_name || ' ' || data_type, ', ') " +
				"FROM information_schema.columns WHERE table_schema = 'public' GROUP BY 1 ORDER BY 1"},
			query{rows: 1, column: "name", value: category(question), sql: "SELECT name FROM category WHERE name ILIKE '" + category(question) + "'"},
			answer(question))
	}, toolbox, dbhub)
	ourAnswer := sameSQL(func(i int) query { return answer((i - 1) / 2) }, ours)[ours]
	all[ours] = func(i int) call {
		name := category((i - 1) / 2)
		words := "How many films are in the " + strings.ToLower(name) + " category?"
		return pick(i-1, call{tool: "list_tables", args: args{"search": words}, rows: anyRows, mentions: name}, ourAnswer(i))
	}
	return all
}

func besidePeers(data dataset) []scenario {
	everyone := func(nth func(int) query) asks { return sameSQL(nth, ours, toolbox, dbhub) }
	narrow, wide, point := everyone(narrowRows), everyone(wideRows), everyone(oneFilm)
	named := asks{ours: filmByID, toolbox: filmByID}
	level, nearlyLevel := target{ratio: 1}, target{ratio: 0.9}
	scenarios := []scenario{
		{name: "http/narrow", measure: latency, asks: narrow, target: target{ratio: 3}, about: "500 rows of `rental`"},
		{name: "http/wide", measure: latency, asks: wide, target: target{ratio: 3}, about: "500 rows of `film`"},
		{name: "http/select-all", measure: latency, asks: everyone(allRows), target: target{ratio: 3},
			about: "`SELECT *` on 16,000 rows; Toolbox has no row cap and sends them all, the others 500"},
		{name: "http/point-1", measure: latency, asks: point, target: level, about: "One film by its key"},
		{name: "http/point-8", measure: latency, asks: point, clients: 8, target: level, about: "8 clients"},
		{name: "http/named-1", measure: latency, asks: named, named: true, target: nearlyLevel,
			about: "The same as a named query; the launcher gives DBHub none"},
		{name: "http/named-8", measure: latency, asks: named, named: true, clients: 8, target: nearlyLevel, about: "8 clients"},
		{name: "http/round-trips", measure: roundTrips, asks: point, target: target{max: 1},
			about: "Round trips for a new query after 2 s idle, 20 ms from the database"},
		{name: "http/question", measure: roundTrips, asks: questionAsks(), steps: map[string]int{ours: 2, toolbox: 3, dbhub: 3}, target: target{max: 4},
			about: "A whole question, 20 ms from the database: our search and query; the peers' catalog query, value lookup and query"},
		{name: "http/describe", measure: latency, asks: describeAsks, target: target{ratio: 1.5},
			about: "7 tables in turn; Toolbox `list_tables` with `table_names`, DBHub `search_objects` with `detail_level: full`"},
		{name: "http/list", measure: latency, asks: listAsks, target: target{ratio: 1},
			about: "No argument to vary; the peers give names only: Toolbox `list_tables` with `output_format: simple`, DBHub `search_objects`"},
		{name: "stdio/narrow", measure: latency, asks: narrow, stdio: true, target: target{ratio: 3}},
		{name: "stdio/wide", measure: latency, asks: wide, stdio: true, target: target{ratio: 3}},
		{name: "stdio/point", measure: latency, asks: point, stdio: true, target: level},
		{name: "stdio/start-to-initialize", measure: startToHandshake, asks: point, stdio: true, target: target{ratio: 3},
			about: "From exec to the answer to `initialize`, without the launcher"},
		{name: "stdio/start-to-query", measure: startToQuery, asks: point, stdio: true, target: target{ratio: 3},
			about: "From exec to the answer to a first point query"},
		{name: "memory/idle", measure: idleMemory, asks: point, target: target{ratio: 4}, about: "Resident, 2 s after one query"},
		{name: "memory/load", measure: peakMemory, asks: wide, clients: 8, target: target{ratio: 4},
			about: "Peak resident, 8 clients reading 500 rows of `film`"},
		{name: "bytes/narrow", measure: textBytes, asks: narrow, target: target{ratio: 2}, about: "Result text, 500 rows of `rental`"},
		{name: "bytes/wide", measure: textBytes, asks: wide, target: target{ratio: 2}, about: "Result text, 500 rows of `film`"},
	}
	for _, s := range scenarios {
		if slices.Contains([]string{"http/question", "http/describe", "http/list"}, s.name) {
			scenarios = append(scenarios, s.whileWritten())
		}
	}
	for i := range scenarios {
		scenarios[i].data = data
	}
	return scenarios
}
