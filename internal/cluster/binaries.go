package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Binaries is a folder that holds PostgreSQL's server and client programs.
type Binaries string

// Path returns where the named program is.
func (b Binaries) Path(program string) string {
	return filepath.Join(string(b), program)
}

var programs = []string{"initdb", "postgres", "pg_ctl", "psql"}

// oldestRelease is the first on which the setup script runs.
const oldestRelease = 13

func (b Binaries) usable() bool {
	for _, program := range programs {
		if _, err := exec.LookPath(b.Path(program)); err != nil {
			return false
		}
	}
	version, _ := exec.Command(b.Path("postgres"), "--version").Output() // One that cannot run prints no version.
	var release int
	_, err := fmt.Sscanf(string(version), "postgres (PostgreSQL) %d", &release)
	return err == nil && release >= oldestRelease
}

var usualFolders = []string{
	"/usr/lib/postgresql/[1-9][0-9]/bin",
	"/usr/pgsql-*/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/latest/bin",
}

// Installed finds PostgreSQL in pgBin if that is given, else on PATH, else the newest in the usual folders.
// It returns "" when there is none that is recent enough.
func Installed(pgBin string) (Binaries, error) {
	if pgBin != "" {
		folder, err := filepath.Abs(pgBin)
		if err != nil || !Binaries(folder).usable() {
			return "", fmt.Errorf("PG_BIN is %s, which does not hold initdb, postgres, pg_ctl and psql of PostgreSQL %d or later",
				pgBin, oldestRelease)
		}
		return Binaries(folder), nil
	}
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range usualFolders {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		folders = append(folders, matches...)
	}
	for _, folder := range folders {
		if filepath.IsAbs(folder) && Binaries(folder).usable() {
			return Binaries(folder), nil
		}
	}
	return "", nil
}
