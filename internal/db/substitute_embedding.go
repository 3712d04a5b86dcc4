package db

import (
	"bytes"
	"fmt"
)

const (
	// An extension's vector is abbreviated beyond maxWholeVector elements, and a stored array of floats from minEmbedding.
	maxWholeVector = 16
	minEmbedding   = 128
	shownElements  = 3
)

func embeddingSubstitute(t *Type, stored bool) substitute {
	least := minEmbedding
	switch t.bareName() {
	case "vector", "halfvec", "sparsevec":
		least = maxWholeVector + 1
	case "real[]", "double precision[]":
		if !stored {
			return nil
		}
	default:
		return nil
	}
	return func(value []byte, _ [][]byte) ([]byte, replacement) {
		// A sample reads only the start of a long value.
		elements, whole := bytes.Count(value, []byte(","))+1, value == nil || bytes.ContainsAny(value[1:], "]}")
		if elements <= shownElements || whole && elements < least {
			return nil, kept
		}
		start := value[:len(value)-len(bytes.SplitN(value, []byte(","), shownElements+1)[shownElements])]
		if !whole {
			return fmt.Appendf(nil, "%s%s", start, CutMark), abbreviated
		}
		return fmt.Appendf(nil, "%d values: %s%s", elements, start, CutMark), abbreviated
	}
}
