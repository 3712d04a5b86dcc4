package auth

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgreadonly/pgreadonly/internal/textfile"
)

const minKeyLength = 16

// A Key is a shared secret that authenticates its holder. Name stands for it in logs.
type Key struct{ Name, Secret string }

// ParseKeys reads name:key entries separated by commas or line ends, skipping lines that start with #.
// Errors give origin and the entry's position. They quote nothing, as in a mistyped entry any part may be the secret.
func ParseKeys(origin string, content []byte) ([]Key, error) {
	text, err := textfile.Read(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	var keys []Key
	var ring keyring
	for i, line := range strings.Split(strings.ToValidUTF8(text, "\uFFFD"), "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for j, entry := range strings.Split(line, ",") {
			if strings.TrimSpace(entry) == "" {
				continue
			}
			name, secret, _ := strings.Cut(entry, ":")
			key := Key{Name: strings.TrimSpace(name), Secret: strings.TrimSpace(secret)}
			if err := ring.add(key); err != nil {
				return nil, fmt.Errorf("%s, line %d, entry %d: %w", origin, i+1, j+1, err)
			}
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s holds no access key; write each as name:key", origin)
	}
	return keys, nil
}

// A keyring holds digests, so that the time a comparison takes does not give away even a key's length.
type keyring []hashedKey

type hashedKey struct {
	name   string
	digest [sha256.Size]byte
}

func (k *keyring) add(key Key) error {
	switch first, _ := utf8.DecodeRuneInString(key.Name); {
	case key.Name == "" || key.Secret == "":
		return errors.New("a name or a key is missing; write name:key")
	case !unicode.In(first, unicode.Letter, unicode.Number): // Else an entry struck out with // or ; would still be accepted.
		return errors.New("the name must start with a letter or a digit; a comment needs a line of its own that starts with #")
	case strings.Trim(key.Secret, `"'`) != key.Secret:
		return errors.New("the key is in quotes; remove them")
	case !visibleASCII(key.Secret):
		return errors.New("the key has a space or a character that is not printable ASCII; a comment needs a line of its own")
	case len(key.Secret) < minKeyLength:
		return fmt.Errorf("the key is shorter than %d characters; make one with: openssl rand -hex 32", minKeyLength)
	case k.nameOf(key.Secret) != "":
		return errors.New("the key is the same as an earlier one; give each name its own")
	}
	for _, earlier := range *k {
		if earlier.name == key.Name {
			return errors.New("the name is the same as an earlier one; give each key its own")
		}
	}
	*k = append(*k, hashedKey{key.Name, sha256.Sum256([]byte(key.Secret))})
	return nil
}

// nameOf returns the name of the key with this secret, or "". It compares every key, whichever matches.
func (k *keyring) nameOf(secret string) (name string) {
	if len(*k) == 0 || secret == "" {
		return ""
	}
	digest := sha256.Sum256([]byte(secret))
	for _, key := range *k {
		if subtle.ConstantTimeCompare(digest[:], key.digest[:]) == 1 {
			name = key.name
		}
	}
	return name
}

func visibleASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}
