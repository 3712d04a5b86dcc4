package catalog

import "testing"

func TestACacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	c := cache[string, int]{maxBytes: 25_000}
	c.put("a", 1, 10_000)
	c.put("b", 2, 10_000)
	c.put("b", 3, 10_000)
	c.get("a")
	c.put("c", 4, 10_000)
	if got := [3]int{c.get("a"), c.get("b"), c.get("c")}; got != [3]int{1, 0, 4} {
		t.Errorf("the cache holds %v", got)
	}
	c.put("huge", 5, 1_000_000)
	if got := [3]int{c.get("a"), c.get("c"), c.get("huge")}; got != [3]int{0, 0, 5} {
		t.Errorf("after a value above its size, the cache holds %v", got)
	}
}

func TestACacheOfEmptyValuesIsBoundedToo(t *testing.T) {
	c := cache[int, bool]{maxBytes: 25_000}
	for key := range 10_000 {
		c.put(key, true, 0)
	}
	if len(c.byKey) > 100 || !c.get(9999) {
		t.Errorf("the cache holds %d keys", len(c.byKey))
	}
}
