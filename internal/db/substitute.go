package db

import (
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/secret"
)

// A substitute returns what to show in the place of a value, and why. With kept, the value stands.
type substitute func(value []byte, row [][]byte) ([]byte, replacement)

type replacement uint8

const (
	kept replacement = iota
	// hidden and abbreviated come with a string, and masked with a JSON document.
	hidden
	abbreviated
	masked
)

type placedSubstitute struct {
	place int
	substitute
}

// substituted returns the row to show, and the types to show it by.
func (r *Result) substituted(row [][]byte) ([][]byte, []*Type) {
	values, types := slices.Clone(row), slices.Clone(r.Types)
	for _, s := range r.substitutes {
		text, why := s.substitute(row[s.place], row)
		if why == kept {
			continue
		}
		if values[s.place] = text; why != masked {
			types[s.place] = &Type{}
		}
		names := &r.Hidden
		if why == abbreviated {
			names = &r.Abbreviated
		}
		if name := r.Columns[s.place]; !slices.Contains(*names, name) {
			*names = append(*names, name)
		}
	}
	return values, types
}

// hide lets a NULL show, as any count would tell it.
func hide(value []byte, _ [][]byte) ([]byte, replacement) {
	if value == nil {
		return nil, kept
	}
	return []byte(secret.Placeholder), hidden
}

// sampleSubstitute also looks into JSON, which applications often keep in a text column.
func sampleSubstitute(filter secret.Filter, t *Type, isHidden bool) substitute {
	hides := func(key string, value []byte) bool {
		return IsSecretKey(key, value) && filter.Hides("", "", key, "text")
	}
	switch {
	case isHidden:
		return func([]byte, [][]byte) ([]byte, replacement) { return hide([]byte{}, nil) }
	case t.mayHoldJSON():
		return maskSubstitute(hides)
	case t.element != nil && t.element.mayHoldJSON() || t.bareName() == "hstore":
		return func(value []byte, row [][]byte) ([]byte, replacement) {
			if HoldsKey(value, hides) {
				return hide(value, row)
			}
			return nil, kept
		}
	}
	return nil
}

func (t *Type) mayHoldJSON() bool {
	return t.form == documentForm || t.baseName() == "text" || t.baseName() == "character varying"
}
