// Package jsonstring quotes text for JSON. Every byte of a result comes through it twice, in its row and in its text
// block, so it looks at eight bytes at a time, which the libraries do not.
package jsonstring

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// escapes holds JSON's escape for each byte that needs one.
var escapes = func() (table [256]string) {
	for c := range 0x20 {
		table[c] = fmt.Sprintf(`\u%04x`, c)
	}
	table['"'], table['\\'], table['\n'], table['\r'], table['\t'] = `\"`, `\\`, `\n`, `\r`, `\t`
	return table
}()

// Append appends UTF-8 text as a JSON string.
func Append[Text string | []byte](dst []byte, text Text) []byte {
	dst = append(dst, '"')
	for len(text) > 0 {
		if len(text) >= 8 {
			word := uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
				uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
			dst = binary.LittleEndian.AppendUint64(dst, word)
			marks := markEscapes(word)
			if marks == 0 {
				text = text[8:]
				continue
			}
			plain := bits.TrailingZeros64(marks) / 8
			dst, text = dst[:len(dst)-8+plain], text[plain:]
		}
		switch c := text[0]; {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c < 0x20:
			dst = append(dst, escapes[c]...)
		default:
			dst = append(dst, c)
		}
		text = text[1:]
	}
	return append(dst, '"')
}

// markEscapes sets the top bit of the first byte that needs an escape, and of none before it. Subtracting n from a byte
// under 0x80 sets that bit if the byte is less than n, and XOR turns the byte that is looked for into 0.
func markEscapes(word uint64) uint64 {
	const each = 0x0101010101010101
	return ((word - 0x20*each) | ((word ^ '"'*each) - each) | ((word ^ '\\'*each) - each)) &^ word & (0x80 * each)
}
