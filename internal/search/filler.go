package search

import (
	"strings"
	"sync"

	"github.com/pgreadonly/pgreadonly/internal/words"
)

// fillerWords are those that questions in any trade are made with. No schema need know them, so their absence is no
// sign of a value.
const fillerWords = `ago already always annual current daily date day earliest early ever first hour last late latest minute
	month monthly never next now often past previous quarter recent since still time today tomorrow week weekly year
	yearly yesterday yet
	one two three four five six seven eight nine ten twice half hundred thousand million single multiple several
	bad best better big biggest cheap cheapest common different expensive frequent good greatest high higher larger
	large long longer longest low lower new newest old older oldest overall popular short shortest small smaller unique
	worst
	across along anyone anything could either else everyone everything like may might must need someone something us
	whether would
	add appear assign associate belong bring call came change come compute contain create determine display done earn
	end gave given go gone got grow happen held hold join keep know live locate look made make name offer place put
	receive relate retrieve run see seen send sent sign start take taken took use want went work write
	written wrote
	amount breakdown column data detail group info information kind rate record row share table trend type value`

var fillerStems = sync.OnceValue(func() map[string]bool {
	stems := map[string]bool{}
	for word := range strings.FieldsSeq(fillerWords) {
		stems[words.Stem(word)] = true
	}
	return stems
})
