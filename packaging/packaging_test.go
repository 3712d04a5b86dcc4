//go:build packaging

// Package packaging_test builds the bundle and the tarball for this platform, and uses each outside the checkout.
package packaging_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestMain(m *testing.M) { os.Exit(servertest.Main(m)) }

func TestPackages(t *testing.T) {
	reader := pgtest.New(t, "CREATE TABLE film AS SELECT 'Amélie' AS title").Reader
	dist := t.TempDir()
	run(t, "npm", "ci", "--prefer-offline", "--loglevel=error")
	run(t, "./build", dist, servertest.Program{NoRace: true}.Command(t).Path, runtime.GOOS, runtime.GOARCH, "1.2.3")
	mcpb, err := filepath.Abs("node_modules/.bin/mcpb")
	servertest.Check(t, err)
	t.Chdir(t.TempDir())
	t.Setenv("npm_config_cache", t.TempDir())

	t.Run("bundle", func(t *testing.T) {
		installed, passwordFile := t.TempDir(), filepath.Join(t.TempDir(), "password")
		run(t, mcpb, "unpack", only(t, dist, "*-1.2.3.mcpb"), installed)
		run(t, mcpb, "validate", filepath.Join(installed, "manifest.json"))
		servertest.Check(t, os.WriteFile(passwordFile, []byte(reader.Password), 0o600))
		wantBundleServes(t, installed, reader.URL, "")
		wantBundleServes(t, installed, strings.Replace(reader.URL, ":"+reader.Password, "", 1), passwordFile)
	})

	npx := []string{"--yes", "--offline", "file:" + only(t, dist, "*-1.2.3.tgz")}
	t.Run("npx passes stdio through", func(t *testing.T) {
		wantServes(t, "npx", nil, append(npx, "--stdio", reader.URL))
	})
	t.Run("npx passes the exit status through", func(t *testing.T) {
		output, err := exec.Command("npx", append(npx, "invoke", "nothing", reader.URL)...).CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
			t.Errorf("got %v, want exit status 1", err)
		}
		servertest.WantAll(t, string(output), "no such tool")
	})
	t.Run("npx passes a signal through", func(t *testing.T) {
		cmd := exec.Command("npx", append(npx, "--port", "0", reader.URL)...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		server := servertest.Launch(t, cmd)
		t.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
		server.AwaitLog(t, "endpoint")
		servertest.Check(t, cmd.Process.Signal(syscall.SIGTERM))
		// The binary holds the log's pipe, so this waits for it too.
		servertest.Eventually(t, "npx and the server have ended", server.HasExited)
	})
}

// wantBundleServes starts an unpacked bundle as a host does, with the user's two settings.
func wantBundleServes(t *testing.T, folder, url, passwordFile string) {
	t.Helper()
	var manifest struct {
		Server struct {
			Config struct {
				Command string
				Args    []string
				Env     map[string]string
			} `json:"mcp_config"`
		}
	}
	content, err := os.ReadFile(filepath.Join(folder, "manifest.json"))
	servertest.Check(t, errors.Join(err, json.Unmarshal(content, &manifest)))
	fill := strings.NewReplacer("${__dirname}", folder, "${user_config.url}", url, "${user_config.password_file}", passwordFile).Replace
	config := manifest.Server.Config
	var env []string
	for name, value := range config.Env {
		env = append(env, name+"="+fill(value))
	}
	wantServes(t, fill(config.Command), env, config.Args)
}

func wantServes(t *testing.T, command string, env, args []string) {
	t.Helper()
	c, err := client.NewStdioMCPClient(command, env, args...)
	servertest.Check(t, err)
	defer c.Close()
	_, err = c.Initialize(t.Context(), mcp.InitializeRequest{})
	servertest.Check(t, err)
	(&servertest.Client{Client: c}).SQL(t, "SELECT title FROM film").WantRows(t, `[["Amélie"]]`)
}

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func only(t *testing.T, folder, pattern string) string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(folder, pattern))
	if len(files) != 1 {
		t.Fatalf("%s matches %v, want one file", pattern, files)
	}
	return files[0]
}
