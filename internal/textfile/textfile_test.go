package textfile

import (
	"strings"
	"testing"
)

func TestEachWayOfSavingGivesTheSameText(t *testing.T) {
	for _, saved := range []string{"é\nb\n", "\uFEFFé\r\nb\r\n", "é\rb\r", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00", "\xfe\xff\x00\xe9\x00\n\x00b\x00\n"} {
		if text, err := Read(strings.NewReader(saved)); text != "é\nb\n" || err != nil {
			t.Errorf("%q gives %q, %v", saved, text, err)
		}
	}
}
