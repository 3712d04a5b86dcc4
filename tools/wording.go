package tools

import (
	"fmt"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

// enumerate writes the first items, and says how many it left out.
func enumerate[T any](items []T, limit int, write func(T) string) string {
	var written []string
	for _, item := range items[:min(len(items), limit)] {
		written = append(written, write(item))
	}
	if len(items) > limit {
		written = append(written, fmt.Sprintf("and %d more", len(items)-limit))
	}
	return strings.Join(written, ", ")
}

// quoteValue writes text as an SQL string.
func quoteValue(text string) string {
	return "'" + strings.ReplaceAll(shorten(text, 100), "'", "''") + "'"
}

func shorten(text string, characters int) string {
	text, _ = db.Shorten(text, characters)
	return text
}

// someOf lists a few names, and counts the rest.
func someOf(names []string) string {
	return enumerate(names, 3, func(name string) string { return name })
}
