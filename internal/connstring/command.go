package connstring

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/singleflight"
)

const (
	commandTimeout = 10 * time.Second
	// burstTime is how long after a run its password serves further connections.
	burstTime = 500 * time.Millisecond
)

// passwordCommand runs once for all the connections that are made together.
type passwordCommand struct {
	line     string
	env      []string
	timeout  time.Duration
	reuseFor time.Duration

	runs singleflight.Group
	last atomic.Pointer[recentPassword]
}

type recentPassword struct {
	text    string
	expires time.Time
}

// WithPasswordCommand returns an address whose new connections take their password from a shell command's output.
// PGHOST, PGPORT and PGUSER tell the command whose password is wanted.
func (a Address) WithPasswordCommand(line string) Address {
	return a.withCommand(&passwordCommand{line: line, timeout: commandTimeout, reuseFor: burstTime})
}

func (a Address) withCommand(c *passwordCommand) Address {
	a.Pool = a.Pool.Copy()
	login := a.Pool.ConnConfig
	c.env = append(os.Environ(), "PGHOST="+login.Host, "PGPORT="+strconv.Itoa(int(login.Port)), "PGUSER="+login.User)
	a.Pool.BeforeConnect = func(ctx context.Context, conn *pgx.ConnConfig) (err error) {
		conn.Password, err = c.password(ctx)
		return err
	}
	// A refused login or a terminated backend may mean that the password has just changed.
	keepsConnection := login.OnPgError
	login.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		keep := keepsConnection(conn, err)
		if !keep {
			c.last.Store(nil)
		}
		return keep
	}
	return a
}

func (c *passwordCommand) password(ctx context.Context) (string, error) {
	result := c.runs.DoChan("", func() (any, error) {
		if last := c.last.Load(); last != nil && time.Now().Before(last.expires) {
			return last.text, nil
		}
		password, err := c.run()
		if err != nil {
			return "", &PasswordError{"--password-command", err.Error()}
		}
		c.last.Store(&recentPassword{password, time.Now().Add(c.reuseFor)})
		return password, nil
	})
	select {
	case r := <-result:
		return r.Val.(string), r.Err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// run gives the command no standard input, which on stdio is the client's, and discards its standard error.
func (c *passwordCommand) run() (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), c.timeout)
	defer cancel()
	var output cappedBuffer
	cmd := shell(ctx, c.line)
	cmd.Env, cmd.Stdout = c.env, &output
	// A helper that the command leaves running may hold its output open.
	cmd.WaitDelay = time.Second
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", fmt.Errorf("did not finish within %v", c.timeout)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay) && len(output) <= maxPassword:
		return "", fmt.Errorf("failed (%w); run it in a shell to see why", err)
	}
	return readPassword(bytes.NewReader(output))
}

// cappedBuffer stops a command that has written more than any password.
type cappedBuffer []byte

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if *b = append(*b, p...); len(*b) > maxPassword {
		return 0, bytes.ErrTooLarge
	}
	return len(p), nil
}
