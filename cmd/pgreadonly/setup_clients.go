package main

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/display"
	"github.com/pgreadonly/pgreadonly/internal/lazy"
)

// clientMaxBytes fits the 25,000 tokens that Claude Code allows a result, at the two bytes a token of numbers and IDs.
const clientMaxBytes = "50000"

var (
	notInServerName = lazy.Regexp(`[^\w-]+`)
	plainWord       = lazy.Regexp(`^[\w@+:,./-]+$`)
)

// printClients prints what a stdio client needs to run this same binary as the role.
func printClients(database, roleURL string, file passwordFile, diagnostics bool) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	args := []string{"--stdio", "--max-bytes", clientMaxBytes, "--password-file", string(file)}
	if diagnostics {
		args = append(args, "--diagnostics")
	}
	args = append(args, roleURL)
	name := "postgres-" + notInServerName().ReplaceAllString(database, "-")

	words := []string{shellWord(program)}
	for _, arg := range args {
		words = append(words, shellWord(arg))
	}
	fmt.Printf("\nFor Claude Code:\n\n  claude mcp add --transport stdio %s -- %s\n\nFor other clients:\n\n", name, display.Safe(strings.Join(words, " ")))

	type server struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(map[string]map[string]server{"mcpServers": {name: {program, args}}})
}

func shellWord(word string) string {
	switch {
	case plainWord().MatchString(word):
		return word
	case runtime.GOOS == "windows": // Neither a path nor a URL holds a double quote.
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
