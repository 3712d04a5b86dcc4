package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const (
	// maxListedNames is how many names one list may hold.
	maxListedNames = 10
	// maxNameBytes leaves room for a quoted and qualified name.
	maxNameBytes = 300
	// A name may hold commas and dots itself. These bound the ways to read a list.
	maxCommas, maxCommasInName, maxDotsInName = 4 * maxListedNames, 7, 8
)

var errListLength = fmt.Errorf("table_name takes 1 to %d names, separated by commas.", maxListedNames)

func exactly(a, b string) bool { return a == b }

// spellingsOf returns what one name may stand for: itself, and what SQL makes of it.
func spellingsOf(name string) []string {
	if parts, ok := sqlguard.ParseName(strings.TrimSpace(name)); ok && len(parts) == 1 {
		return []string{name, parts[0]}
	}
	return []string{name, strings.TrimSpace(name)}
}

// reading is one way to understand what the caller wrote. An empty schema means any.
type reading struct{ schema, table string }

// readingsOf lists the ways to understand one name, the most literal first.
func readingsOf(text, schema string) []reading {
	var readings []reading
	add := func(schema, table string) {
		for _, s := range slices.Compact(spellingsOf(schema)) {
			for _, t := range slices.Compact(spellingsOf(table)) {
				readings = append(readings, reading{s, t})
			}
		}
	}
	add(schema, text)
	if parts, ok := sqlguard.ParseName(strings.TrimSpace(text)); ok && len(parts) == 2 && strings.Contains(text, `"`) {
		readings = append(readings, reading{parts[0], parts[1]})
	}
	if strings.Count(text, ".") <= maxDotsInName {
		for dot, c := range text {
			if c == '.' && dot > 0 {
				add(text[:dot], text[dot+1:])
			}
		}
	}
	return readings
}

// nameList is a comma-separated list of names, with every way to read it.
type nameList struct {
	schema string
	pieces []string
	// runs[i][n] holds the readings of the n+1 pieces from the ith on, as one name.
	runs [][][]reading
	// tables is every name that a reading gives a table, sorted.
	tables []string
}

func parseNameList(text, schema string) (*nameList, error) {
	if len(text) > maxListedNames*maxNameBytes || strings.Count(text, ",") > maxCommas {
		return nil, errListLength
	}
	list := &nameList{schema: schema, pieces: strings.Split(text, ",")}
	list.runs = make([][][]reading, len(list.pieces))
	for start := range list.pieces {
		for end := start + 1; end <= min(len(list.pieces), start+1+maxCommasInName); end++ {
			run := strings.Join(list.pieces[start:end], ",")
			if max(len(run), len(schema)) > maxNameBytes {
				break
			}
			readings := readingsOf(run, schema)
			for _, r := range readings {
				list.tables = append(list.tables, r.table)
			}
			list.runs[start] = append(list.runs[start], readings)
		}
	}
	slices.Sort(list.tables)
	list.tables = slices.Compact(list.tables)
	return list, nil
}

// match takes from the front of the list, again and again, the longest run of pieces that names a table. It also returns
// the pieces that name none. With anyCase, a name that fits nothing as it stands may differ in letter case.
func (l *nameList) match(candidates []Name, anyCase bool) (names []Name, unknown []string, err error) {
	for start := 0; start < len(l.pieces); {
		length, matches := l.longestAt(start, candidates, anyCase)
		switch text := strings.TrimSpace(strings.Join(l.pieces[start:start+length], ",")); {
		case len(matches) > 1:
			return nil, nil, &Ambiguous{text, matches}
		case len(matches) == 0 && text != "":
			unknown = append(unknown, text)
		}
		names, start = append(names, matches...), start+length
	}
	if count := len(names) + len(unknown); count == 0 || count > maxListedNames {
		return nil, nil, errListLength
	}
	return names, unknown, nil
}

func (l *nameList) longestAt(start int, candidates []Name, anyCase bool) (int, []Name) {
	for extra, readings := range slices.Backward(l.runs[start]) {
		matches := choose(readings, candidates, exactly)
		if matches == nil && anyCase {
			matches = choose(readings, candidates, strings.EqualFold)
		}
		if matches != nil {
			return extra + 1, matches
		}
	}
	return 1, nil
}

// choose returns the relations that the first fitting reading names: one, or several that nothing tells apart.
func choose(readings []reading, names []Name, equal func(a, b string) bool) []Name {
	for _, r := range readings {
		var matches, onPath []Name
		for _, name := range names {
			if equal(name.Table, r.table) && (r.schema == "" || equal(name.Schema, r.schema)) {
				if matches = append(matches, name); name.OnSearchPath {
					onPath = append(onPath, name)
				}
			}
		}
		if len(onPath) == 1 && r.schema == "" {
			return onPath
		}
		if len(matches) > 0 {
			return matches
		}
	}
	return nil
}
