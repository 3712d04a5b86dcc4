package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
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

// offering is all that the flags and one version of the config file ask to have served.
type offering struct {
	file     *toolfile.File
	sources  map[string]*source.Source
	toolsets map[string]transport.Toolset
}

// readConfig returns nil when there is no config file.
func (a *app) readConfig() ([]byte, error) {
	if a.config == "" {
		return nil, nil
	}
	content, err := os.ReadFile(a.config)
	if err != nil {
		return nil, fmt.Errorf("--config: %w", err)
	}
	return content, nil
}

// loadOnce returns the offering for a command that does not serve, and so never reloads.
func loadOnce(s *settings) (_ *offering, closePools func(), _ error) {
	a, err := newApp(s)
	if err != nil {
		return nil, nil, err
	}
	config, err := a.readConfig()
	if err != nil {
		return nil, nil, err
	}
	o, err := a.offer(config)
	if err != nil {
		return nil, nil, err
	}
	a.pools.serve(o.sources)
	return o, a.pools.close, nil
}

func (a *app) offer(config []byte) (o *offering, err error) {
	o = &offering{file: &toolfile.File{}, sources: map[string]*source.Source{}, toolsets: map[string]transport.Toolset{}}
	if a.config != "" {
		if o.file, err = toolfile.Parse(a.config, config, a.lookupEnv); err != nil {
			return nil, err
		}
	}
	if err := a.openSources(o); err != nil {
		return nil, err
	}
	all := transport.Toolset{Instructions: o.file.Description}
	if a.config == "" || a.prebuilt != "" {
		five := a.kit.Builtins(slices.SortedFunc(maps.Values(o.sources), func(a, b *source.Source) int { return strings.Compare(a.Name, b.Name) }))
		o.toolsets[pluginToolset] = transport.Toolset{Instructions: tools.Instructions, Tools: five}
		all = transport.Toolset{Instructions: strings.TrimSpace(all.Instructions + " " + tools.Instructions), Tools: slices.Clone(five)}
	}
	for _, declared := range o.file.Tools {
		if slices.ContainsFunc(all.Tools, named(declared.Name)) {
			return nil, a.mistake(declared.Line, fmt.Errorf("tool %s is also one of --prebuilt postgres; rename it", declared.Name))
		}
		tool, err := a.kit.FromFile(declared, o.sources[declared.Source])
		if err != nil {
			return nil, a.mistake(declared.StatementLine, fmt.Errorf("tool %s: %w", declared.Name, err))
		}
		all.Tools = append(all.Tools, tool)
	}
	o.toolsets[""] = all
	for _, declared := range o.file.Toolsets {
		if _, taken := o.toolsets[declared.Name]; taken {
			return nil, a.mistake(declared.Line, fmt.Errorf("toolset %s is also that of --prebuilt postgres; rename it", declared.Name))
		}
		members := slices.DeleteFunc(slices.Clone(all.Tools), func(t server.ServerTool) bool { return !slices.Contains(declared.Tools, t.Tool.Name) })
		o.toolsets[declared.Name] = transport.Toolset{Instructions: declared.Description, Tools: members}
	}
	return o, nil
}

func (a *app) openSources(o *offering) (err error) {
	if len(o.file.Sources) == 0 && (a.config == "" || a.prebuilt != "") {
		connString, err := a.database()
		if err == nil {
			o.sources[""], err = a.pools.get("", connString, readAddress(ownPrefix).Password)
		}
		return err
	}
	if len(a.arguments) > 0 && a.command != "demo" {
		return errors.New("the config file names its own sources, so no database may be given beside it")
	}
	for _, source := range o.file.Sources {
		if o.sources[source.Name], err = a.pools.get(source.Name, source.ConnString(), ""); err != nil {
			return a.mistake(source.Line, fmt.Errorf("source %s: %w", source.Name, err))
		}
	}
	return nil
}

func (a *app) mistake(line int, cause error) error {
	return fmt.Errorf("%s:%d: %w", a.config, line, cause)
}

func named(name string) func(server.ServerTool) bool {
	return func(tool server.ServerTool) bool { return tool.Tool.Name == name }
}
