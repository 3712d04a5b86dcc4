package sqlguard

import "slices"

// ParseName splits a text that is nothing but a dotted SQL name, such as public."Order Items", into its parts.
func ParseName(text string) (parts []string, ok bool) {
	ts, err := tokenize(text)
	parts = ts.dottedName(0)
	return parts, err == nil && len(ts) == 2*len(parts)-1 && ts[0].start == 0 && ts[len(ts)-1].end == len(text)
}

// NameAt returns the parts of the dotted name that starts at a byte of the statement, if one does.
func (s Statement) NameAt(offset int) []string {
	ts, _ := tokenize(s.text)
	return ts.dottedName(slices.IndexFunc(ts, func(t token) bool { return t.start == offset }))
}

// Names returns each distinct name and keyword in the statement, in order, as a database of any encoding may read it.
// The caller must not change them.
func (s Statement) Names() []string { return slices.Clip(s.names) }

func (ts tokens) names() []string {
	names := make([]string, 0, min(len(ts), 64))
	for _, t := range ts {
		if !t.isName() {
			continue
		}
		if names = append(names, t.value); t.fullyFolded() != t.value {
			names = append(names, t.fullyFolded())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (ts tokens) dottedName(i int) (parts []string) {
	for ; ts.at(i).isName(); i += 2 {
		parts = append(parts, ts[i].value)
		if !ts.at(i + 1).isSymbol(".") {
			break
		}
	}
	return parts
}
