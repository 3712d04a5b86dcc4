package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxEnvFile = 256 << 10

// loadEnvFile sets each of the file's variables that is not set already.
func loadEnvFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxEnvFile+1))
	if err != nil {
		return err
	}
	if len(content) > maxEnvFile {
		return fmt.Errorf("%s is larger than %d KiB", path, maxEnvFile>>10)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)) + "\n"
	variables, err := parseEnvFile(text)
	if err != nil { // godotenv's error quotes the rest of the file.
		return fmt.Errorf("%s:%d: expected NAME=VALUE in UTF-8, with any quotes closed", path, badLine(text))
	}
	for name, value := range variables {
		if _, isSet := os.LookupEnv(name); !isSet && os.Setenv(name, value) != nil {
			return errors.New(path + " holds a variable with no name, or a NUL byte")
		}
	}
	return nil
}

var (
	reference       = regexp.MustCompile(`\$\{?([A-Z0-9_]+)`)
	markedReference = regexp.MustCompile("\x00[A-Z0-9_]+\x00")
)

// parseEnvFile looks in the environment for a $NAME that the file does not set, and else leaves it as it is. godotenv
// alone would erase it, and with it part of a password such as pa$5word.
func parseEnvFile(text string) (map[string]string, error) {
	var marks strings.Builder
	for _, match := range reference.FindAllStringSubmatch(text, -1) {
		fmt.Fprintf(&marks, "%s='\x00%[1]s\x00'\n", match[1])
	}
	variables, err := godotenv.Unmarshal(marks.String() + text)
	for name, value := range variables {
		variables[name] = markedReference.ReplaceAllStringFunc(value, func(mark string) string {
			if value, isSet := os.LookupEnv(strings.Trim(mark, "\x00")); isSet {
				return value
			}
			return "$" + strings.Trim(mark, "\x00")
		})
		if value == "\x00"+name+"\x00" {
			delete(variables, name)
		}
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
