package catalog

import (
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
)

var groupedNumber = lazy.Regexp(`^\D{0,3}(\d{1,3}(,\d{3})+(\.\d+)?|[\d.]+,\d{1,2})\D{0,3}$`)

// delimiterOf returns what parts the items of distinct values that are lists, or "" if they are prose, numbers,
// documents, or fixed fields such as "Lyon, France".
func delimiterOf(values []string) string {
	if !slices.ContainsFunc(values, func(value string) bool { return !groupedNumber().MatchString(value) }) {
		return ""
	}
	for _, delimiter := range []string{"|", "; ", ";", ", ", ","} {
		var lists [][]string
		for _, value := range values {
			items := strings.Split(strings.Trim(value, delimiter), delimiter)
			if len(items) > 1 && !slices.ContainsFunc(items, isNoItem) {
				lists = append(lists, items)
			}
		}
		if len(lists)*5 < len(values)*4 {
			continue
		}
		// Only a comma and a space are common in text that is no list.
		if itemsMove(lists) || delimiter != ", " && (len(lists) == 1 || lengthsVary(lists) || delimiter != ",") {
			return delimiter
		}
	}
	return ""
}

func isNoItem(item string) bool {
	const maxWords = 4
	return item != strings.TrimSpace(item) || strings.ContainsAny(item, "{}[]\"\n") || strings.Count(item, " ") >= maxWords
}

func lengthsVary(lists [][]string) bool {
	return slices.ContainsFunc(lists, func(items []string) bool { return len(items) != len(lists[0]) })
}

// itemsMove reports whether a good share of the items turn up in different places, counted from either end.
func itemsMove(lists [][]string) bool {
	type place struct{ fromStart, fromEnd int }
	first, moved := map[string]place{}, map[string]bool{}
	for _, items := range lists {
		for i, item := range items {
			here := place{i, len(items) - i}
			if there, seen := first[item]; !seen {
				first[item] = here
			} else if here.fromStart != there.fromStart && here.fromEnd != there.fromEnd {
				moved[item] = true
			}
		}
	}
	return len(moved)*8 >= len(first)
}
