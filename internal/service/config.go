package service

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
	"github.com/pgreadonly/pgreadonly/internal/transport"
	"github.com/pgreadonly/pgreadonly/tools"
)

// pluginToolset is the toolset that the plugin points at.
const pluginToolset = "postgres_readonly"

// Config is all that the settings and one version of the config file ask to have served.
type Config struct {
	// File is empty when there is none.
	File *toolfile.File
	// Sources are in the order of their names. One that comes from a URL is named for its database.
	Sources []*source.Source
	// All holds every tool.
	All      transport.Toolset
	toolsets map[string]transport.Toolset
	groups   groups
}

// Tool finds a tool by its name.
func (c *Config) Tool(name string) (_ server.ServerTool, found bool) {
	at := slices.IndexFunc(c.All.Tools, func(tool server.ServerTool) bool { return tool.Tool.Name == name })
	if at < 0 {
		return server.ServerTool{}, false
	}
	return c.All.Tools[at], true
}

func (c *Config) source(name string) *source.Source {
	return c.Sources[slices.IndexFunc(c.Sources, func(s *source.Source) bool { return s.Name == name })]
}

// configure opens the sources and makes the tools.
func (s *service) configure(file *toolfile.File, config source.Config) (*Config, error) {
	c := &Config{File: file, groups: groups{}, toolsets: map[string]transport.Toolset{}}
	if err := s.fill(c, config); err != nil {
		s.discard(c)
		return nil, err
	}
	return c, nil
}

// discard retires the sources that only a config which will not be served has asked for.
func (s *service) discard(c *Config) { c.groups.without(s.serving()).retire() }

func (s *service) fill(c *Config, config source.Config) error {
	// Callers must not read each other's literals, nor get round the redaction in diagnose.
	config.RefuseActivity = config.RefuseActivity || len(c.File.AuthServices) > 0 || s.Diagnostics || slices.ContainsFunc(c.File.Tools, monitors)
	if err := s.openSources(c, config); err != nil {
		return err
	}
	c.Sources = c.groups.sources()
	slices.SortFunc(c.Sources, func(a, b *source.Source) int { return strings.Compare(a.Name, b.Name) })
	if err := s.addTools(c); err != nil {
		return err
	}
	if len(c.All.Tools) == 0 && len(c.File.Skipped) > 0 {
		return fmt.Errorf("%s: nothing is left to serve, since no tool is on a PostgreSQL source; --prebuilt postgres adds the five tools", s.ConfigFile)
	}
	return s.addToolsets(c)
}

func monitors(tool toolfile.Tool) bool {
	_, monitors := tool.Topic()
	return monitors
}

func (s *service) addTools(c *Config) error {
	c.All.Instructions = c.File.Description
	if s.hasBuiltins() {
		builtins := s.kit.Builtins(c.Sources)
		c.toolsets[pluginToolset] = transport.Toolset{Instructions: tools.Instructions, Tools: builtins}
		c.All = transport.Toolset{Instructions: strings.TrimSpace(c.File.Description + " " + tools.Instructions), Tools: slices.Clone(builtins)}
	}
	c.All.Scopes = map[string][]string{}
	for _, declared := range c.File.Tools {
		c.All.Scopes[declared.Name] = declared.Scopes
		if _, taken := c.Tool(declared.Name); taken {
			return s.mistake(declared.Line, fmt.Errorf("tool %s is also one of --prebuilt postgres; rename it", declared.Name))
		}
		tool, err := s.kit.FromFile(declared, c.source(declared.Source))
		if err != nil {
			return s.mistake(declared.StatementLine, fmt.Errorf("tool %s: %w", declared.Name, err))
		}
		c.All.Tools = append(c.All.Tools, tool)
	}
	return nil
}

func (s *service) addToolsets(c *Config) error {
	for _, declared := range c.File.Toolsets {
		if _, taken := c.toolsets[declared.Name]; taken {
			return s.mistake(declared.Line, fmt.Errorf("toolset %s is also that of --prebuilt postgres; rename it", declared.Name))
		}
		members := slices.DeleteFunc(slices.Clone(c.All.Tools), func(t server.ServerTool) bool { return !slices.Contains(declared.Tools, t.Tool.Name) })
		c.toolsets[declared.Name] = transport.Toolset{Instructions: declared.Description, Tools: members, Scopes: c.All.Scopes}
	}
	return nil
}

func (s *service) mistake(line int, cause error) error {
	return fmt.Errorf("%s:%d: %w", s.ConfigFile, line, cause)
}
