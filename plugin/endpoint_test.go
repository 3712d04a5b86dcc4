package plugin

import (
	"strings"
	"testing"
)

func TestPackKeepsAnAcceptableURLAsGiven(t *testing.T) {
	for _, endpoint := range []string{
		"http://127.0.0.1:5000/mcp/postgres_readonly",
		"http://127.8.9.10/mcp",
		"http://localhost:5000/mcp",
		"HTTP://LOCALHOST/mcp",
		"http://[::1]:5000/mcp",
		"https://db-tools.example.com/mcp",
		"https://db_tools:65535/mcp",
		"https://bücher.example./mcp",
		"https://192.0.2.1/mcp",
		"https://[2001:db8::1]/mcp",
		`https://example.com/a%23b/@c?team="x"&y=\`,
	} {
		t.Run(endpoint, func(t *testing.T) {
			if got := at(readJSON(t, unpack(t, endpoint, nil), "mcp.json"), "mcpServers", serverName, "url"); got != endpoint {
				t.Errorf("packed URL = %v", got)
			}
		})
	}
}

func TestPackSaysWhyXpertWouldDropAURL(t *testing.T) {
	for reason, endpoints := range map[string][]string{
		"not a valid http or https URL": {
			"", "example.com/mcp", "localhost:5000/mcp", "ws://localhost/mcp", "https://example.com/\nmcp",
			"postgres://reader:hunter2@localhost/shop", "https://reader:hunter2/x@example.com", "https://reader:hunter2%@example.com",
		},
		"credentials": {"https://reader:hunter2@example.com/mcp", "https://hunter2@example.com", "http://:hunter2@localhost"},
		"fragment":    {"https://example.com/mcp#hunter2", "https://example.com/mcp#"},
		"its host":    {"https:///mcp", "https://:5000", "https:example.com", "https://<host>/mcp", "https://192.0.2.256", "http://[::1%25lo]"},
		"its port":    {"https://example.com:65536", "http://localhost:0"},
		"use https": {
			"http://example.com/mcp?key=hunter2", "http://192.0.2.1", "http://0.0.0.0:5000", "http://localhost.example.com",
			"http://127.0.0.1.example.com", "http://db.localhost", "http://localhost.", "http://[::ffff:127.0.0.1]",
		},
	} {
		for _, endpoint := range endpoints {
			t.Run(endpoint, func(t *testing.T) {
				packed, err := Pack(endpoint, nil)
				if err == nil || packed != nil {
					t.Fatal("packed it")
				}
				if !strings.Contains(err.Error(), reason) || strings.Contains(err.Error(), "hunter2") {
					t.Errorf("got %q, want %q and no secret", err, reason)
				}
			})
		}
	}
}
