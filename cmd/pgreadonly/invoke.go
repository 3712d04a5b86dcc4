package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/term"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/internal/display"
	"github.com/pgreadonly/pgreadonly/internal/service"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
)

func runInvoke(ctx context.Context, s *settings) error {
	words := slices.DeleteFunc(slices.Clone(s.arguments), connstring.Resembles)
	s.arguments = slices.DeleteFunc(s.arguments, func(argument string) bool { return !connstring.Resembles(argument) })
	if len(words) == 1 {
		words = append(words, "{}")
	}
	if len(words) != 2 {
		return errors.New("invoke takes a tool's name and one JSON object, and a database such as postgres://USER@HOST/DATABASE; see pgreadonly invoke --help")
	}
	name, arguments := words[0], json.RawMessage(words[1])
	if err := json.Unmarshal(arguments, new(map[string]json.RawMessage)); err != nil {
		return fmt.Errorf(`the arguments must be one JSON object in quotes, such as '{"sql":"SELECT 1"}': %w`, err)
	}
	caller, err := s.invoker()
	if err != nil {
		return err
	}
	config, closeSources, err := s.load()
	if err != nil {
		return err
	}
	defer closeSources()
	tool, found := config.Tool(name)
	if !found {
		return noSuchTool(name, config)
	}
	result, err := tool.Handler(auth.WithCaller(ctx, caller), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, RawArguments: arguments}})
	if err != nil {
		return err
	}
	isNamedQuery := slices.ContainsFunc(config.File.Tools, func(t toolfile.Tool) bool { return t.Name == name && t.Type == toolfile.TypeSQL })
	return printResult(result, isNamedQuery)
}

func noSuchTool(name string, config *service.Config) error {
	if name == "diagnose" {
		return errors.New("there is no such tool; --diagnostics adds it to the built-in tools")
	}
	names := make([]string, len(config.All.Tools))
	for i, tool := range config.All.Tools {
		names[i] = tool.Tool.Name
	}
	return fmt.Errorf("there is no such tool; the tools are %s", strings.Join(names, ", "))
}

// invoker returns the caller that --caller names. It needs no credential: whoever runs invoke holds the login role's.
func (s *settings) invoker() (auth.Caller, error) {
	if s.service.HasRoles() && s.service.Source.Roles.ByCaller[s.caller] == "" {
		return auth.Caller{}, errors.New("callers have roles of their own here, so invoke needs --caller with a name from --caller-roles")
	}
	return auth.Caller{Name: s.caller, HasKey: s.caller != ""}, nil
}

func printResult(result *mcp.CallToolResult, isNamedQuery bool) (err error) {
	blocks := make([]string, len(result.Content))
	for i, content := range result.Content {
		blocks[i] = mcp.GetTextFromContent(content)
	}
	switch {
	case result.IsError:
		return errors.New(blocks[0])
	case !term.IsTerminal(int(os.Stdout.Fd())):
		_, err = fmt.Print(strings.Join(append(blocks, ""), "\n"))
	case isNamedQuery:
		_, err = fmt.Print(display.Objects(blocks))
	default:
		_, err = fmt.Print(display.Result(blocks[0]))
	}
	return err
}
