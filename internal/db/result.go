package db

import (
	"math"
	"sort"
	"strconv"
	"sync"

	"github.com/pgreadonly/pgreadonly/internal/jsonstring"
)

// Layout says how rows are written and where they stop.
type Layout struct {
	MaxRows int
	// MaxBytes bounds the rows together with the column names, the type names and Reserve.
	MaxBytes int
	// Reserve is kept free for what the caller adds, and twice that where it may have to explain replaced values.
	Reserve int
	// MaxCharacters, unless zero, cuts each longer value.
	MaxCharacters int
	// Objects writes each row as an object keyed by column name, not as an array.
	Objects bool
}

const (
	// minCut is the fewest characters that a cut value keeps.
	minCut = 20
	// maxShrinkage bounds how much shorter than PostgreSQL's text a row's JSON is taken to be.
	maxShrinkage = 4
)

// Result holds a query's rows, already in JSON.
type Result struct {
	Columns []string
	Types   []*Type
	// MoreRows and MoreBytes say which cap left rows out. CutValues says that a value ends in CutMark.
	MoreRows, MoreBytes, CutValues bool
	// Hidden and Abbreviated name the columns in which a value was replaced.
	Hidden, Abbreviated []string

	layout      Layout
	substitutes []placedSubstitute
	// room is the most that json may hold.
	room int
	// keys holds what stands before each value of a row.
	keys []string
	json []byte
	ends []int
}

// results recycles the rows' buffers, which would otherwise be most of the garbage.
var results = sync.Pool{New: func() any { return new(Result) }}

func newResult(layout Layout) *Result {
	r := results.Get().(*Result)
	*r = Result{layout: layout, json: r.json[:0], ends: r.ends[:0]}
	return r
}

// Release ends the use of the result, and of the bytes that Rows has returned.
func (r *Result) Release() {
	if cap(r.json) <= 2*r.layout.MaxBytes {
		results.Put(r)
	}
}

// Count returns the number of rows.
func (r *Result) Count() int { return len(r.ends) }

// Rows returns all the rows, separated by commas.
func (r *Result) Rows() []byte { return r.json }

// EachRow returns the rows one by one. They share one copy of the text.
func (r *Result) EachRow() []string {
	text, rows, start := string(r.json), make([]string, r.Count()), 0
	for i, end := range r.ends {
		rows[i], start = text[start:end], end+len(",")
	}
	return rows
}

func (r *Result) start(types []*Type) {
	r.Types, r.room = types, r.layout.MaxBytes-r.layout.Reserve
	if r.substitutes != nil {
		r.room -= r.layout.Reserve
	}
	if r.layout.Objects {
		r.keys = objectKeys(r.Columns)
		return
	}
	for i, name := range r.Columns {
		r.json = jsonstring.Append(jsonstring.Append(r.json[:0], name), types[i].Name)
		r.room -= len(r.json) + len(",,")
	}
	r.json = r.json[:0]
}

// objectKeys numbers a repeated name, since a JSON parser would keep only one of its values.
func objectKeys(columns []string) []string {
	taken := make(map[string]bool, len(columns))
	for _, name := range columns {
		taken[name] = false
	}
	keys := make([]string, len(columns))
	for i, name := range columns {
		key := name
		for n, clash := 2, taken[name]; clash; n++ {
			key = name + "_" + strconv.Itoa(n)
			_, clash = taken[key]
		}
		taken[key] = true
		keys[i] = string(jsonstring.Append(nil, key)) + ":"
	}
	return keys
}

// add appends a row, and reports whether there is any point in offering another.
func (r *Result) add(values [][]byte) bool {
	if r.Count() == r.layout.MaxRows {
		r.MoreRows = true
		return false
	}
	limit := r.layout.MaxCharacters
	if limit == 0 {
		limit = math.MaxInt
	}
	types := r.Types
	if r.substitutes != nil {
		values, types = r.substituted(values)
	}
	before := len(r.json)
	fits, cut := r.try(values, types, limit)
	if !fits && r.Count() == 0 {
		// Even a first row that is too large alone tells the caller something.
		tooLong := sort.Search(min(limit, r.room), func(n int) bool {
			r.json = r.json[:0]
			fits, _ := r.try(values, types, n)
			return !fits
		})
		r.json = r.json[:0]
		fits, cut = r.try(values, types, max(tooLong-1, minCut))
	}
	if !fits {
		r.json, r.MoreBytes = r.json[:before], true
		return false
	}
	r.ends = append(r.ends, len(r.json))
	r.CutValues = r.CutValues || cut
	return true
}

// try appends a row with values of at most limit characters. If it does not fit, the caller takes it off again.
func (r *Result) try(values [][]byte, types []*Type, limit int) (fits, anyCut bool) {
	opening, closing := byte('['), byte(']')
	if r.layout.Objects {
		opening, closing = '{', '}'
	}
	dst := r.json
	if len(dst) > 0 {
		dst = append(dst, ',')
	}
	dst = append(dst, opening)
	for i, value := range values {
		if len(dst)+min(len(value), limit)/maxShrinkage > r.room {
			return false, false
		}
		if i > 0 {
			dst = append(dst, ',')
		}
		if r.layout.Objects {
			dst = append(dst, r.keys[i]...)
		}
		var cut bool
		dst, cut = types[i].AppendCut(dst, value, limit)
		anyCut = anyCut || cut
	}
	dst = append(dst, closing)
	r.json = dst
	return len(r.json) <= r.room, anyCut
}
