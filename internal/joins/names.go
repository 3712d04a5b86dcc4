package joins

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/words"
)

// marker is what a column's name says it holds of a row.
type marker uint8

const (
	unmarked marker = iota
	byID
	byCode
	byNumber
	byName
)

var (
	markers = map[string]marker{
		"id": byID, "uuid": byID, "guid": byID, "key": byID, "sk": byID, "pk": byID, "fk": byID, "ref": byID,
		"code": byCode, "cd": byCode, "number": byNumber, "num": byNumber, "no": byNumber, "nr": byNumber, "name": byName,
	}
	// attachedMarkers may end a word, as in custkey and deptno.
	attachedMarkers = []string{"uuid", "guid", "id", "key", "code", "number", "num", "no", "name"}
	// leadingMarkers may also come first, as in id_cliente.
	leadingMarkers = []string{"id", "fk", "pk"}
	// tableMarkers start or end a table's name without changing what it holds.
	tableMarkers = []string{"dim", "header", "hdr", "master", "mst", "mstr", "lookup", "lkp", "table", "tbl", "entity"}
)

// minTail is the fewest letters of a run-together name that may stand for it, as "hero" does for "superhero".
const minTail = 4

// reference is a column's name read as that of a key: billing_address_id has the words billing and address.
type reference struct {
	words  []string
	marker marker
	// stem is the words run together.
	stem string
	// runTogether means that the name does not show where its words start.
	runTogether bool
}

// referencesIn returns the ways to read a column's name: with its marker if it has one, and then as it stands.
func referencesIn(name string) []reference {
	all := slices.DeleteFunc(words.Split(name), func(word string) bool { return isNumber(word) || word == "ptr" })
	if len(all) == 0 {
		return nil
	}
	read := func(marker marker, words ...string) reference {
		return reference{words, marker, strings.Join(words, ""), len(all) == 1}
	}
	whole, last := read(unmarked, all...), len(all)-1
	switch middle := slices.Index(all, "id"); {
	case markers[all[last]] != unmarked:
		return []reference{read(markers[all[last]], all[:last]...), whole}
	case slices.Contains(leadingMarkers, all[0]):
		return []reference{read(byID, all[1:]...), whole}
	case middle > 0:
		return []reference{read(byID, all[:middle]...), whole}
	}
	for _, suffix := range attachedMarkers {
		if head, ok := strings.CutSuffix(all[last], suffix); ok {
			return []reference{read(markers[suffix], append(all[:last:last], head)...), whole}
		}
	}
	if head, ok := strings.CutSuffix(all[0], "id"); ok && len(head) >= minTail {
		return []reference{read(byID, head), whole}
	}
	return []reference{whole}
}

func isNumber(word string) bool { return strings.TrimFunc(word, unicode.IsDigit) == "" }

// tails returns what may name the table once the words for its role are dropped, longest first.
func (r reference) tails() []string {
	if r.runTogether && r.marker != unmarked {
		return append([]string{r.stem}, letterTails(r.stem)...)
	}
	var tails []string
	for rest, i := r.stem, 0; i < len(r.words); rest, i = rest[len(r.words[i]):], i+1 {
		tails = append(tails, rest)
	}
	return tails
}

func letterTails(name string) (tails []string) {
	for i := 2; i+minTail <= len(name); i++ {
		tails = append(tails, name[i:])
	}
	return tails
}

var plurals = [][2]string{
	{"s", ""}, {"es", ""}, {"ies", "y"}, {"ves", "f"}, {"ves", "fe"}, {"zzes", "z"}, {"ses", "sis"}, {"ices", "ex"}, {"ices", "ix"},
	{"people", "person"}, {"children", "child"}, {"men", "man"}, {"media", "medium"}, {"criteria", "criterion"},
	{"en", ""}, {"en", "e"}, {"eln", "el"}, {"ern", "er"}, // German and Dutch
	{"i", "o"}, {"i", "e"}, // Italian
}

// singulars returns a name and whatever it may be the plural of. The forms that are no word match nothing.
func singulars(name string) []string {
	forms := []string{name}
	for _, ending := range plurals {
		if head, ok := strings.CutSuffix(name, ending[0]); ok && len(head+ending[1]) > 1 && !strings.HasSuffix(name, "ss") {
			forms = append(forms, head+ending[1])
		}
	}
	return forms
}

func tableWords(table *schema.Table) []string {
	all := words.Split(table.Name)
	if last := len(all) - 1; last > 0 && slices.Contains(tableMarkers, all[last]) {
		return all[:last]
	}
	return all
}

// columnPrefix returns the short tag that starts every column of a table, such as "o_" in o_orderkey and o_custkey.
func columnPrefix(table *schema.Table) string {
	const minColumns, maxTag = 3, 3
	if len(table.Columns) < minColumns {
		return ""
	}
	prefix := table.Columns[0].Name
	for _, column := range table.Columns {
		for !strings.HasPrefix(column.Name, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	if end := strings.IndexByte(prefix, '_'); end > 0 && end <= maxTag && markers[strings.ToLower(prefix[:end])] == unmarked {
		return prefix[:end+1]
	}
	spaced := func(column *schema.Column) bool {
		return len(words.Written(column.Name)) > 1 && !isNumber(column.Name[len(column.Name)-1:])
	}
	if len(prefix) < 2 || len(table.Columns) == minColumns || slices.ContainsFunc(table.Columns, spaced) {
		return ""
	}
	return prefix
}

// abbreviates reports whether short is the initials of several words, or letters in order from the start of one.
func abbreviates(short string, name []string) bool {
	if len(name) != 1 {
		return len(short) == len(name) && slices.EqualFunc([]byte(short), name, func(initial byte, word string) bool { return word[0] == initial })
	}
	rest, found := name[0], short != "" && short[0] == name[0][0]
	for i := 0; found && i < len(short); i++ {
		_, rest, found = strings.Cut(rest, short[i:i+1])
	}
	return found
}

// family groups the types that = compares without a cast. It is "" for those that make no keys.
func family(column *schema.Column) string {
	switch column.Base {
	case "smallint", "integer", "bigint", "numeric":
		return "integer"
	case "uuid", "bytea", "date":
		return column.Base
	case "text", "character varying", "character", "bpchar":
		return "text"
	}
	if column.Text {
		return column.Base
	}
	return ""
}
