package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

// Download fetches embedded-postgres's pinned release, or finds it in the cache.
func Download(ctx context.Context) (Binaries, error) {
	if os.Geteuid() != 0 {
		return acquire(ctx, embedded.DownloadProvider{})
	}
	// The server runs as another user, who cannot enter root's home.
	const cache = "/var/cache/pgreadonly"
	binaries, err := acquire(ctx, embedded.DownloadProvider{CacheDir: cache})
	if err != nil {
		return "", err
	}
	return binaries, share(cache, binaries)
}

func acquire(ctx context.Context, provider embedded.DownloadProvider) (Binaries, error) {
	installation, err := provider.Acquire(ctx, embedded.BinaryRequest{Version: embedded.V18, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", fmt.Errorf("PostgreSQL %d or later is not installed and could not be downloaded; "+
			"install it (apt install postgresql, brew install postgresql) or set PG_BIN to its bin folder: %w", oldestRelease, err)
	}
	return Binaries(filepath.Join(installation.Dir, "bin")), installation.Release()
}

// share lets every user read and run an installation in the cache, and still only its owner change it.
// The library makes the two folders above it private, and a strict umask does the same to the rest.
func share(cache string, binaries Binaries) error {
	installation := filepath.Dir(string(binaries))
	return errors.Join(os.Chmod(cache, 0o755), os.Chmod(filepath.Dir(installation), 0o755),
		filepath.WalkDir(installation, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Type() == fs.ModeSymlink {
				return err
			}
			return os.Chmod(path, 0o755)
		}))
}
