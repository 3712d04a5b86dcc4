// Package cluster runs a throwaway PostgreSQL server on loopback, for the demo and for tests.
package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const startTimeout = time.Minute

// Cluster is one server and the temporary folder that holds everything it writes.
type Cluster struct {
	Binaries Binaries
	Folder   string
	Port     int
	// Password belongs to the superuser, postgres.
	Password string

	owner  account
	exited chan struct{}
}

// New reserves a folder, a port and a password. The caller fills DataFolder, calls Start, and ends with Remove.
func New(binaries Binaries) (*Cluster, error) {
	owner, err := serverAccount()
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "pgreadonly-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Binaries: binaries, Folder: folder, Port: port, Password: rand.Text(), owner: owner}
	if err := owner.own(folder); err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

// Launch initializes and starts an empty cluster. The caller ends it with Remove.
func Launch(ctx context.Context, binaries Binaries, settings ...string) (*Cluster, error) {
	c, err := New(binaries)
	if err != nil {
		return nil, err
	}
	if err = c.initialize(ctx); err == nil {
		c.Port, err = FreePort() // Another program may have taken the first one while initdb ran.
	}
	if err == nil {
		err = c.Start(ctx, settings...)
	}
	if err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

// FreePort returns a loopback port that nothing listens on.
func FreePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// DataFolder returns the server's data directory.
func (c *Cluster) DataFolder() string { return filepath.Join(c.Folder, "data") }

// URL returns the address at which a role reaches a database.
func (c *Cluster) URL(role, password, database string) string {
	return (&url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(role, password),
		Host:     net.JoinHostPort("127.0.0.1", strconv.Itoa(c.Port)),
		Path:     database,
		RawQuery: "sslmode=disable",
	}).String()
}

// SuperuserURL returns the address at which the superuser reaches a database.
func (c *Cluster) SuperuserURL(database string) string {
	return c.URL("postgres", c.Password, database)
}

// WriteFile puts a file that only the server's account can read into Folder, and returns its path.
func (c *Cluster) WriteFile(name string, content []byte) (string, error) {
	path := filepath.Join(c.Folder, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		return "", err
	}
	return path, c.owner.own(path)
}

// Command prepares a program to run in Folder under the server's account.
func (c *Cluster) Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = c.Folder
	cmd.SysProcAttr = c.owner.processAttributes()
	return cmd
}

// Run runs one of PostgreSQL's programs to its end under the server's account.
func (c *Cluster) Run(ctx context.Context, program string, args ...string) error {
	if output, err := c.Command(ctx, c.Binaries.Path(program), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("running %s: %w\n%s", program, err, output)
	}
	return nil
}

func (c *Cluster) initialize(ctx context.Context) error {
	passwordFile, err := c.WriteFile("password", []byte(c.Password))
	if err != nil {
		return err
	}
	return c.Run(ctx, "initdb", "--pgdata", c.DataFolder(), "--username", "postgres", "--pwfile", passwordFile,
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-sync")
}

// Start runs the server, with settings given as "name=value", and waits until it answers.
func (c *Cluster) Start(ctx context.Context, settings ...string) error {
	args := []string{"-D", c.DataFolder(), "-p", strconv.Itoa(c.Port), "-h", "127.0.0.1", "-k", "", "-F"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(c.Folder, "server.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server := c.Command(context.WithoutCancel(ctx), c.Binaries.Path("postgres"), args...)
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		return fmt.Errorf("starting postgres: %w", err)
	}
	exited := make(chan struct{})
	c.exited = exited
	go func() {
		_ = server.Wait() // Its log says more than its exit status.
		close(exited)
	}()
	if err := c.waitUntilReady(ctx); err != nil {
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("starting postgres: %w\n%s", err, output)
	}
	return nil
}

func (c *Cluster) waitUntilReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		conn, err := pgconn.Connect(ctx, c.SuperuserURL("postgres"))
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-c.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return err
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Stop shuts the server down in one of pg_ctl's modes and keeps its data, so that Start can run it again.
func (c *Cluster) Stop(mode string) error {
	if c.exited == nil {
		return nil
	}
	select {
	case <-c.exited:
		return nil
	default:
	}
	if err := c.Run(context.Background(), "pg_ctl", "stop", "--pgdata", c.DataFolder(), "--mode", mode, "--no-wait"); err != nil {
		return err
	}
	<-c.exited
	return nil
}

// Remove stops the server and deletes all that it wrote.
func (c *Cluster) Remove() error {
	return errors.Join(c.Stop("immediate"), os.RemoveAll(c.Folder))
}
