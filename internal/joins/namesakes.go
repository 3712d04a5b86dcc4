package joins

import (
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

var (
	// identifiers mean the same thing in any table. Most unique columns, such as email, slug or title, do not.
	identifiers = []string{
		"sku", "upc", "ean", "gtin", "asin", "mpn", "isbn", "issn", "isrc", "doi", "vin", "plate", "serial", "imei", "imo",
		"iban", "isin", "cusip", "ticker", "symbol", "iata", "icao", "npi", "mrn", "ndc", "username",
	}
	// contacts start the name of a number that is no key.
	contacts = []string{"phone", "telephone", "mobile", "fax"}
	// lineWords name the column that numbers the lines of a document.
	lineWords = []string{"line", "ln", "pos"}
)

// registerNamesakes files the columns that seem to identify a row, though only a column of the same name can mean them.
func (in *inference) registerNamesakes(t *named) {
	file := func(column *schema.Column, scope ...string) {
		r := in.reference(t, column)
		in.file(entry{alias: columnName, schema: t.Schema, name: r.stem}, &target{t, column, r, scope, true})
	}
	for _, unique := range t.Unique {
		if column := t.Column(unique[0]); len(unique) == 1 && column != nil {
			if r := in.reference(t, column); isNaturalKey(column, r) || t.hasOtherID(r) {
				file(column)
			}
		}
	}
	line := slices.IndexFunc(t.Columns, func(column *schema.Column) bool {
		r := in.reference(t, column)
		return r.marker == byNumber && slices.Contains(lineWords, r.stem)
	})
	switch {
	case line < 0 && t.PrimaryKey == nil && len(t.Columns) > 0 && in.isNamedAfter(t, t.Columns[0]):
		file(t.Columns[0])
	case line == 1 && (t.PrimaryKey == nil || slices.Equal(t.PrimaryKey, []string{t.Columns[0].Name, t.Columns[1].Name})) &&
		in.reference(t, t.Columns[0]).stem != "":
		file(t.Columns[1], t.Columns[0].Name)
	}
}

// isNaturalKey accepts sku and tracking_number. It leaves out small numbers, which match by chance, and IDs such as
// stripe_id, which stand for something else in each table.
func isNaturalKey(column *schema.Column, r reference) bool {
	if r.stem == "" {
		return false
	}
	last := r.words[len(r.words)-1]
	if r.marker == unmarked {
		return slices.Contains(identifiers, last) && family(column) != ""
	}
	return (r.marker == byCode || r.marker == byNumber) && family(column) == "text" && !slices.Contains(contacts, last)
}

// hasOtherID recognises an ID that starts with its table's name, such as shop_feed_id in shops.
func (t *named) hasOtherID(r reference) bool {
	return r.marker == byID && len(r.words) > len(t.words) && slices.Contains(t.forms, strings.Join(r.words[:len(t.words)], ""))
}

// isNamedAfter reports whether a table's name is that of a column's subject and one more word, as cust_file is for
// cust_no. The rows of user_events and of user_role (user_id, role_id) are not users, nor any if users has a table.
func (in *inference) isNamedAfter(t *named, column *schema.Column) bool {
	r, last := in.reference(t, column), t.words[len(t.words)-1]
	return r.marker != unmarked && r.stem != "" && r.stem+last == t.forms[0] && !strings.HasSuffix(last, "s") &&
		in.tableNames[place{t.Schema, r.stem}] == nil && !in.refersTo(t, column, []string{last})
}
