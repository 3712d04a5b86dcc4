package explore_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestPagila(t *testing.T) {
	t.Parallel()
	files := pgtest.PagilaFiles(t)
	demo := servertest.With("demo", "--load", files[0], "--load", files[1], "--timeout", "3s")
	for name, connect := range map[string]func(testing.TB) *servertest.Client{
		"HTTP":  func(t testing.TB) *servertest.Client { return demo.Serve(t).Connect(t, "/mcp/postgres_readonly") },
		"stdio": demo.Stdio,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := connect(t)
			client.Call(t, "list_schemas", nil).WantRows(t, `[["public",23,"standard public schema"]]`)
			client.SQL(t, "SELECT count(*) AS film_count FROM public.film").
				Want(t, `{"columns":["film_count"],"types":["bigint"],"rowCount":1,"rowLimit":500,"truncated":false,"rows":[[1000]]}`)
			client.SQL(t, "UPDATE film SET title = 'x'").WantError(t, "read-only")
			client.SQL(t, "DROP TABLE film").WantError(t, "read-only")
			client.SQL(t, "SELECT pg_sleep(60)").WantError(t, "Timeout", "3s")
			client.SQL(t, "SELECT * FROM rental").Want(t, `"rowCount":500,"rowLimit":500,"truncated":true,"note":"Only the first 500 rows`)
			describesFilm(t, client)
			reachesRevenuePerCategory(t, client)
		})
	}
}

func describesFilm(t *testing.T, client *servertest.Client) {
	reply := client.Call(t, "describe_table", servertest.Args{"table_name": "public.film"})
	reply.Want(t, `{"name":"rental_rate","type":"numeric(4,2)","nullable":false,"default":"4.99"}`,
		`"enum":["G","PG","PG-13","R","NC-17"]`, `"type":"year","baseType":"integer"`, `"primaryKey":["film_id"]`)
	var d description
	reply.Decode(t, &d)
	film := d.Tables[0]
	if counts := []int{len(film.Columns), len(film.Indexes), len(film.ForeignKeys), len(film.ReferencedBy)}; !slices.Equal(counts, []int{14, 5, 2, 3}) {
		t.Errorf("columns, indexes, keys out and keys in: %v", counts)
	}
	if len(reply.Text) > 2800 {
		t.Errorf("film takes %d bytes", len(reply.Text))
	}
}

func reachesRevenuePerCategory(t *testing.T, client *servertest.Client) {
	found := find(t, client, "What is the revenue for each film category, such as sci fi?")
	conditions := []string{
		"payment.rental_id = rental.rental_id", "rental.inventory_id = inventory.inventory_id", "inventory.film_id = film.film_id",
		"film_category.film_id = film.film_id", "film_category.category_id = category.category_id",
	}
	found.Want(t, append(conditions, "amount numeric(5,2)", `"Sci-Fi"`)...)
	revenue := client.SQL(t, "SELECT category.name, sum(payment.amount) FROM payment, rental, inventory, film, film_category, category WHERE "+
		strings.Join(conditions, " AND ")+" GROUP BY 1 ORDER BY 1")
	want, _ := json.Marshal(client.SQL(t, "SELECT * FROM sales_by_film_category ORDER BY 1").Page(t).Rows)
	revenue.WantRows(t, string(want))
	if total := len(found.Text + revenue.Text); total > 5000 {
		t.Errorf("the two calls take %d bytes", total)
	}
}
