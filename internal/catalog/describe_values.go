package catalog

import (
	"slices"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

const (
	// minVariedValues is far more than a short code list has.
	minVariedValues = 50
	maxVariedAge    = time.Minute
)

type variedKey struct {
	identityKey
	table uint32
}

// varied names the columns of a table that were found to hold many values or long ones.
type varied struct {
	columns []string
	at      time.Time
}

var variedColumns = cache[variedKey, varied]{maxBytes: 1 << 20}

// codeRead reads a table's short code lists. It skips the columns that are known to be none, so that most tables need
// no read after their first.
type codeRead struct {
	sampleRead
	key     variedKey
	skipped varied
}

func (c Catalog) readCodes(table *schema.Table) *codeRead {
	r := &codeRead{key: variedKey{c.identityKey(), table.OID}}
	if r.skipped = variedColumns.get(r.key); time.Since(r.skipped.at) > maxVariedAge {
		r.skipped = varied{at: time.Now()}
	}
	rest := *table
	rest.Columns = slices.Clone(table.Columns)
	for i, column := range rest.Columns {
		if slices.Contains(r.skipped.columns, column.Name) {
			rest.Columns[i] = &schema.Column{Name: column.Name}
		}
	}
	r.sampleRead = c.sampleValues(&rest, maxSampleRows)
	return r
}

func (r *codeRead) gaveUp() bool { return r.reads != nil && r.failed() }

// addTo gives the columns their code lists, and remembers those that have none.
func (r *codeRead) addTo(d *Description) {
	if r.failed() {
		return
	}
	for _, codes := range r.codes() {
		at := slices.IndexFunc(d.Columns, func(c Column) bool { return c.Name == codes.Column })
		if at >= 0 && d.Columns[at].Enum == nil && !d.Columns[at].Hidden {
			d.Columns[at].Values, d.ValuesAreSampled = codes.Values, r.partial()
		}
	}
	skipped := slices.Clone(r.skipped.columns)
	for i, column := range r.columns {
		isEnum := func(c Column) bool { return c.Name == column.Name && c.Enum != nil }
		if values, all := r.values(i); !all || len(values) >= minVariedValues || slices.ContainsFunc(d.Columns, isEnum) {
			skipped = append(skipped, column.Name)
		}
	}
	const bytesPerColumn = 16
	variedColumns.put(r.key, varied{skipped, r.skipped.at}, bytesPerColumn*len(skipped))
}
