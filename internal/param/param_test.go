package param

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// read returns a function that gives the value of an argument as text, or else the error.
func read[T any](as func(any) (T, error)) func(string) string {
	return func(raw string) string {
		value, err := Decode([]byte(raw))
		if err == nil {
			value, err = as(value)
		}
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(value)
	}
}

func TestArguments(t *testing.T) {
	for _, c := range []struct {
		read      func(string) string
		raw, want string
	}{
		{read(String), `" a "`, " a "},
		{read(String), `3`, "must be a string"},
		{read(String), `"a\u0000"`, "must not hold a NUL character, which PostgreSQL cannot take"},
		{read(String), `"a`, "is not valid JSON"},
		{read(Boolean), `"True"`, "true"},
		{read(Boolean), `0`, "false"},
		{read(Boolean), `[true]`, "must be true or false"},
		{read(Number), `0.100000000000000000000010`, "0.10000000000000000000001"},
		{read(Number), `1e9999`, "must be a number (at most 1000 characters, exponent at most 999)"},
		{read(Integer), `"9007199254740993.0"`, "9007199254740993"},
		{read(Integer), `2.5`, "must be a whole number"},
		{read(Count), `" 3 "`, "3"},
		{read(Count), `1e30`, "2147483647"},
		{read(Count), `-1e30`, "-2147483648"},
		{read(Count), `"many"`, "must be a whole number"},
	} {
		if got := c.read(c.raw); got != c.want {
			t.Errorf("%s: got %q, want %q", c.raw, got, c.want)
		}
	}
}

func TestEverySpellingOfANumberGivesOneText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		n, zeros := random.Int64()-random.Int64(), random.IntN(40)
		spelled := fmt.Sprintf("%+d%s.0e-%d", n, strings.Repeat("0", zeros), zeros)
		if got, err := Integer(spelled); err != nil || string(got) != fmt.Sprint(n) {
			t.Fatalf("%s: got %s, %v; want %d", spelled, got, err, n)
		}
	}
}

func TestArrayQuotesEveryElement(t *testing.T) {
	if got, want := string(Array([]string{"", "NULL", `a,"\}`})), `{"","NULL","a,\"\\}"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
