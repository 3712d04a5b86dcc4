package queries_test

import (
	"os"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestMain(m *testing.M) { os.Exit(servertest.Main(m)) }
