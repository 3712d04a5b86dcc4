package plugin

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

const (
	skillPath = "skills/postgres-readonly/SKILL.md"
	// The specification's own schemas, where a copy lies beside the checkout.
	officialSchemas = "../../shared/agent-plugins"
)

func TestManifestsAreValid(t *testing.T) {
	schemaFolders := []string{"testdata/xpert"}
	if _, err := os.Stat(officialSchemas); err == nil {
		schemaFolders = append(schemaFolders, officialSchemas)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(compilePattern)
	forms := map[string]fs.FS{"checked in": os.DirFS("."), "packed": unpack(t, remote, nil), "packed with OAuth": unpack(t, remote, &OAuth{Scopes: []string{"db.read"}, Preregistered: true})}
	for _, folder := range schemaFolders {
		for _, manifest := range []string{"plugin", "mcp"} {
			t.Run(filepath.Base(folder)+"/"+manifest, func(t *testing.T) {
				schema, err := compiler.Compile(filepath.Join(folder, manifest+".schema.json"))
				if err != nil {
					t.Fatal(err)
				}
				for name, form := range forms {
					if err := schema.Validate(readJSON(t, form, manifest+".json")); err != nil {
						t.Errorf("%s: %v", name, err)
					}
				}
			})
		}
	}
}

func TestCheckedInPluginPointsAtTheDefaultEndpoint(t *testing.T) {
	got := at(readJSON(t, files, "mcp.json"), "mcpServers", serverName, "url")
	if want := "http://127.0.0.1:5000/mcp/postgres_readonly"; got != want {
		t.Errorf("URL = %v, want %s", got, want)
	}
}

func TestSkillLoadsAndNamesEveryTool(t *testing.T) {
	skill := read(t, unpack(t, remote, nil), skillPath)
	parts := regexp.MustCompile(`(?s)^---\r?\n(.*?)\r?\n---\r?\n(.*)`).FindSubmatch(skill)
	if parts == nil {
		t.Fatal("no front matter")
	}
	var front struct{ Name, Description string }
	if err := yaml.Unmarshal(parts[1], &front); err != nil {
		t.Fatal(err)
	}
	if folder := filepath.Base(filepath.Dir(skillPath)); front.Name != folder {
		t.Errorf("name = %q, want its folder's, %q", front.Name, folder)
	}
	if length := utf8.RuneCountInString(front.Description); length == 0 || length > 1024 {
		t.Errorf("the description has %d characters, want 1 to 1,024", length)
	}
	for _, tool := range []string{"list_schemas", "list_tables", "describe_table", "sample_rows", "execute_readonly_sql"} {
		if !strings.Contains(string(parts[2]), "`"+tool+"(") {
			t.Errorf("%s is not taught", tool)
		}
	}
}

// The official pattern for a name starts with a negative lookahead, ^(?!forbidden)required, which Go's regexp lacks.
var leadingLookahead = regexp.MustCompile(`^\^\(\?!((?:[^()]|\([^()]*\))*)\)(.*)`)

type guardedPattern struct {
	*regexp.Regexp
	forbidden *regexp.Regexp
}

func (p guardedPattern) MatchString(text string) bool {
	return p.Regexp.MatchString(text) && !p.forbidden.MatchString(text)
}

func compilePattern(pattern string) (jsonschema.Regexp, error) {
	parts := leadingLookahead.FindStringSubmatch(pattern)
	if parts == nil {
		return regexp.Compile(pattern)
	}
	return guardedPattern{regexp.MustCompile("^" + parts[2]), regexp.MustCompile("^(?:" + parts[1] + ")")}, nil
}
