package tools

import (
	"context"
	"encoding/json"
	"flag"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/internal/telemetry"
)

var update = flag.Bool("update", false, "rewrite testdata/tools.json")

func TestAPanicFailsOneCallAndTellsOnlyTheLog(t *testing.T) {
	var log strings.Builder
	kit := Kit{Recorder: telemetry.New(slog.New(slog.NewTextHandler(&log, nil)), nil)}
	mcpServer := server.NewMCPServer("test", "1")
	mcpServer.AddTools(kit.serve(mcp.NewTool("fragile"), func(_ context.Context, c *call) ([]string, error) {
		if c.args.boolean("fail") {
			panic("an inner detail")
		}
		return []string{"fine"}, nil
	}))
	caller, err := client.NewInProcessClient(mcpServer)
	if err == nil {
		_, err = caller.Initialize(t.Context(), mcp.InitializeRequest{})
	}
	if err != nil {
		t.Fatal(err)
	}
	defer caller.Close()
	for _, want := range []string{errInternal.Error(), "fine"} {
		fail := want != "fine"
		result, err := caller.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "fragile", Arguments: map[string]bool{"fail": fail}}})
		if err != nil || result.IsError != fail || mcp.GetTextFromContent(result.Content[0]) != want {
			t.Errorf("got %+v, %v; want %q", result, err, want)
		}
	}
	if !strings.Contains(log.String(), "an inner detail") || !strings.Contains(log.String(), "outcome=internal_error") {
		t.Error("log:", log.String())
	}
}

func definitions() (all []mcp.Tool) {
	for _, tool := range (Kit{}).Builtins([]*source.Source{{}}) {
		all = append(all, tool.Tool)
	}
	return all
}

// Every model pays for each change to this file, so one should be seen in review.
func TestDefinitionsMatchTheSnapshot(t *testing.T) {
	const path = "testdata/tools.json"
	got, err := json.MarshalIndent(definitions(), "", "  ")
	if err == nil && *update {
		err = os.WriteFile(path, got, 0o644)
	}
	if want, _ := os.ReadFile(path); err != nil || string(got) != string(want) {
		t.Errorf("%s differs (%v); if that is meant, run go test ./tools -update", path, err)
	}
}

func TestTheManualAndTheSkillKnowEveryTool(t *testing.T) {
	manual, err := os.ReadFile("../docs/tools.md")
	if err != nil {
		t.Fatal(err)
	}
	skill, err := os.ReadFile("../plugin/skills/postgres-readonly/SKILL.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range definitions() {
		_, section, found := strings.Cut(string(manual), "\n## "+tool.Name+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		if !found || !strings.Contains(string(skill), tool.Name) {
			t.Errorf("%s is missing from the manual or the Skill", tool.Name)
		}
		arguments, _, _ := strings.Cut(section, "\n\n")
		if documented := strings.Count(arguments, "\n| `"); documented != len(tool.InputSchema.Properties) {
			t.Errorf("the manual gives %s %d arguments", tool.Name, documented)
		}
		for argument := range tool.InputSchema.Properties {
			if !strings.Contains(arguments, "\n| `"+argument+"`") {
				t.Errorf("the manual lacks %s of %s", argument, tool.Name)
			}
		}
	}
}
