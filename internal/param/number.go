package param

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// A number's length and exponent are bounded so that 1e999999999 costs nothing.
const maxNumberLength = 1000

var decimalPattern = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?0*\d{1,3})?$`)

// Number keeps every digit. It leaves no exponent and no trailing zeros,
// so that equal numbers are equal text, and 3.0 and 1e3 suit an integer column.
func Number(value any) (json.Number, error) {
	text := spelling(value)
	if len(text) > maxNumberLength || !decimalPattern.MatchString(text) {
		return "", fmt.Errorf("must be a number (at most %d characters, exponent at most 999)", maxNumberLength)
	}
	number := Exact(json.Number(text))
	decimals, _ := number.FloatPrec()
	return json.Number(number.FloatString(decimals)), nil
}

// Exact returns the value of what Number gave.
func Exact(number json.Number) *big.Rat {
	value, _ := new(big.Rat).SetString(string(number))
	return value
}

var errNotWhole = errors.New("must be a whole number")

// Integer is Number for a whole number of any size.
func Integer(value any) (json.Number, error) {
	number, err := Number(value)
	if strings.Contains(string(number), ".") {
		return "", errNotWhole
	}
	return number, err
}

// Count is Integer for a limit or an offset. Beyond 32 bits it gives the nearest value that fits.
func Count(value any) (int, error) {
	number, err := Integer(value)
	if err != nil {
		return 0, errNotWhole
	}
	nearest, _ := strconv.ParseInt(string(number), 10, 32)
	return int(nearest), nil
}
