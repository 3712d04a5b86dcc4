package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/joho/godotenv"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/internal/textfile"
)

const maxEnvFile = 256 << 10

// loadEnvFile sets each of the file's variables that is not set already.
func loadEnvFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	limited := &io.LimitedReader{R: file, N: maxEnvFile + 1}
	text, err := textfile.Read(limited)
	if err != nil {
		return err
	}
	if limited.N == 0 {
		return fmt.Errorf("%s is larger than %d KiB", path, maxEnvFile>>10)
	}
	text += "\n"
	variables, err := parseEnvFile(text)
	if err != nil { // godotenv's error quotes the rest of the file.
		return fmt.Errorf("%s:%d: expected NAME=VALUE in UTF-8, with only letters, digits, _ and . in NAME, "+
			"and any quote closed by one that follows no backslash", path, badLine(text))
	}
	for name, value := range variables {
		if _, isSet := os.LookupEnv(name); !isSet && os.Setenv(name, value) != nil {
			return errors.New(path + " holds a variable with no name, or a NUL byte")
		}
	}
	return nil
}

var (
	assignment = lazy.Regexp(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=`)
	reference  = lazy.Regexp(`\$\{?([A-Z0-9_]+)`)
	mark       = lazy.Regexp("\x00[A-Z0-9_]+\x00")
)

// parseEnvFile gives $NAME the environment's value, or else the file's, or else leaves it as it is. godotenv knows only
// the file's and erases the rest, even from a password such as pa$5word, so each NAME starts out as a mark.
func parseEnvFile(text string) (map[string]string, error) {
	const overridden = "overridden."
	var marks strings.Builder
	for _, match := range reference().FindAllStringSubmatch(text, -1) {
		fmt.Fprintf(&marks, "%s='\x00%[1]s\x00'\n", match[1])
	}
	text = assignment().ReplaceAllStringFunc(text, func(start string) string {
		if _, isSet := os.LookupEnv(assignment().FindStringSubmatch(start)[1]); isSet {
			return overridden + "="
		}
		return start
	})
	variables, err := godotenv.Unmarshal(marks.String() + text)
	maps.DeleteFunc(variables, func(name, value string) bool { return name == overridden || value == "\x00"+name+"\x00" })
	for name, value := range variables {
		variables[name] = mark().ReplaceAllStringFunc(value, func(marked string) string {
			name := strings.Trim(marked, "\x00")
			if value, isSet := os.LookupEnv(name); isSet {
				return value
			}
			return "$" + name
		})
	}
	return variables, err
}

// badLine returns the number of the line after the last whole entry.
func badLine(text string) int {
	const maxEntryLines = 100
	lines, start := strings.SplitAfter(text, "\n"), 0
	for end := 1; end < min(len(lines), start+maxEntryLines); end++ {
		if _, err := godotenv.Unmarshal(strings.Join(lines[start:end], "")); err == nil {
			start = end
		}
	}
	return start + 1
}
