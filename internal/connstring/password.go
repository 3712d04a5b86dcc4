package connstring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/internal/textfile"
)

// maxPassword leaves room for the clouds' tokens, which take a few KB.
const maxPassword = 64 << 10

// PasswordError says why a connection got no password. It holds nothing of the file, the command or its output.
type PasswordError struct{ Origin, Problem string }

func (e *PasswordError) Error() string { return e.Origin + " " + e.Problem }

// rereadPassword has pgx look in .pgpass and the service file again, for the database that is being connected to.
func (s settings) rereadPassword(fallback string) func(context.Context, *pgx.ConnConfig) error {
	return func(_ context.Context, conn *pgx.ConnConfig) error {
		current, err := s.with("dbname", cmp.Or(conn.Database, conn.User)).config()
		if err == nil {
			conn.Password = cmp.Or(current.ConnConfig.Password, fallback)
		}
		return err
	}
}

var userAndPassword = lazy.Regexp(`^[^/@:]*:[^/@]+@`)

// HoldsPassword reports whether the address's own text gave a password.
func (a Address) HoldsPassword() bool {
	return a.settings.keywords["password"] != "" || userAndPassword().MatchString(a.settings.location)
}

// WithPasswordFile returns an address whose every new connection reads its password from the file.
func (a Address) WithPasswordFile(path string) Address {
	a.Pool = a.Pool.Copy()
	a.Pool.BeforeConnect = func(_ context.Context, conn *pgx.ConnConfig) (err error) {
		conn.Password, err = ReadPasswordFile(path)
		return err
	}
	return a
}

// ReadPasswordFile returns the one line that the file holds.
func ReadPasswordFile(path string) (password string, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		password, err = readPassword(file)
	}
	// The path is left out, in case the password itself was given for it.
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot be read: %w", unreadable.Err)
	}
	if err != nil {
		return "", &PasswordError{"--password-file", err.Error()}
	}
	return password, nil
}

func readPassword(from io.Reader) (string, error) {
	limited := &io.LimitedReader{R: from, N: maxPassword + 1}
	text, err := textfile.Read(limited)
	switch password := strings.TrimSpace(text); {
	case err != nil:
		return "", err
	case limited.N == 0:
		return "", fmt.Errorf("gave more than %d KiB", maxPassword>>10)
	case password == "":
		return "", errors.New("gave no password")
	case strings.ContainsAny(password, "\n\x00"):
		return "", errors.New("must give one line of UTF-8 text, the password alone")
	default:
		return password, nil
	}
}
