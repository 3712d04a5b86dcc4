// Package plugin holds the Agent Plugin that points a host such as Xpert at a pgreadonly server, and packs it.
package plugin

import (
	"archive/zip"
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"time"
)

const serverName = "postgres-readonly"

//go:embed plugin.json mcp.json README.md skills
var files embed.FS

// A fixed date keeps the archive reproducible; this is the earliest that ZIP can hold.
var modified = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

type object = map[string]any

// Pack returns the plugin as a ZIP that points at endpoint, with Xpert's mcp_oauth connector unless oauth is nil.
// The same arguments give the same bytes. It refuses an endpoint that Xpert would drop, without quoting it.
func Pack(endpoint string, oauth *OAuth) ([]byte, error) {
	if err := checkEndpoint(endpoint); err != nil {
		return nil, fmt.Errorf("Xpert would drop this URL: %w", err)
	}
	connector, err := oauth.connector()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	err = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := render(path, endpoint, connector)
		if err != nil {
			return err
		}
		return add(archive, path, content)
	})
	if err == nil {
		err = archive.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("packing the plugin: %w", err)
	}
	return packed.Bytes(), nil
}

func render(path, endpoint string, connector object) ([]byte, error) {
	switch path {
	case "mcp.json":
		return editJSON(path, func(config object) {
			config["mcpServers"].(object)[serverName].(object)["url"] = endpoint
		})
	case "plugin.json":
		return editJSON(path, func(manifest object) {
			extensions := manifest["extensions"].(object)
			xpert := extensions["xpertai"].(object)
			if connector != nil {
				xpert["connectors"] = object{serverName: connector}
			}
			// Older hosts read only this key, and without it would miss the connector.
			extensions["cn.xpertai"] = xpert
		})
	default:
		return files.ReadFile(path)
	}
}

func editJSON(path string, edit func(object)) ([]byte, error) {
	content, err := files.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var document object
	if err := json.Unmarshal(content, &document); err != nil {
		return nil, err
	}
	edit(document)
	return json.MarshalIndent(document, "", "  ")
}

func add(archive *zip.Writer, path string, content []byte) error {
	header := &zip.FileHeader{Name: path, Method: zip.Deflate, Modified: modified}
	header.SetMode(0o644)
	file, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return err
}
