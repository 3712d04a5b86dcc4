package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
)

// passwordFile is the path at which setup keeps a role's password.
type passwordFile string

// passwordFileOf leaves the database out of the name, since a role has one password on its whole server.
func passwordFileOf(login string, server *pgconn.Config) (passwordFile, error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the role's password: %w", err)
	}
	name := fmt.Sprintf("%s@%s_%d.password", url.QueryEscape(login), url.QueryEscape(server.Host), server.Port)
	return passwordFile(filepath.Join(folder, "pgreadonly", name)), nil
}

// readOrGenerate prefers the stored password, so that clients keep working when a server is made anew.
func (f passwordFile) readOrGenerate() string {
	if stored, err := connstring.ReadPasswordFile(string(f)); err == nil {
		return stored
	}
	return rand.Text()
}

// writeIf replaces the file if set succeeds. It writes first, so that no password is set that cannot be kept.
func (f passwordFile) writeIf(password string, set func() error) error {
	draft, err := f.draft(password)
	defer os.Remove(draft)
	if err != nil {
		return fmt.Errorf("cannot keep the role's password, so nothing was changed: %w", err)
	}
	if err := set(); err != nil {
		return err
	}
	return os.Rename(draft, string(f))
}

func (f passwordFile) draft(password string) (path string, _ error) {
	folder := filepath.Dir(string(f))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	path = string(f) + ".new"
	_ = os.Remove(path) // One that is left over would keep its mode.
	if err := os.WriteFile(path, []byte(password+"\n"), 0o600); err != nil {
		return path, err
	}
	if read, _ := connstring.ReadPasswordFile(path); read != password {
		return path, errors.New(ownPrefix + "_PASSWORD must be one line, with no blank at either end")
	}
	return path, nil
}
