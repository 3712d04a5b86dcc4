package main

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

func (l *lab) report(results []result) {
	l.printHeading()
	var compared, alone [][]string
	ourFigures := map[string]float64{}
	for _, r := range results {
		growth := ratio(r.figures[ours], ourFigures[r.grownFrom])
		ourFigures[r.name] = r.figures[ours]
		target, verdict := r.judge(growth)
		if r.asks[toolbox] != nil || r.asks[psql] != nil {
			compared = append(compared, []string{r.name, r.figure(ours), r.figure(toolbox), r.figure(dbhub), r.figure(psql),
				times(r.lead()), target, verdict, r.remarks()})
		} else {
			alone = append(alone, []string{r.name, r.figure(ours), strconv.Itoa(r.largest), times(growth), target, verdict, r.remarks()})
		}
	}
	printTable("Side by side", "Ratio is the better rival's figure divided by ours, so above 1 we are ahead.",
		[]string{"Scenario", ours, toolbox, dbhub, psql, "Ratio", "Target", "Verdict", "Notes"}, compared)
	printTable("Alone", "Growth is against the same scenario on a tenth of the data.",
		[]string{"Scenario", "Median", "Largest reply, bytes", "Growth", "Target", "Verdict", "Notes"}, alone)
}

func (l *lab) printHeading() {
	var versions []string
	for _, who := range slices.Sorted(maps.Keys(l.versions)) {
		versions = append(versions, who+" "+l.versions[who])
	}
	postgres, _ := exec.Command(l.Binaries.Path("postgres"), "--version").Output() // It has already run as the server.
	fmt.Printf("- Versions: %s; %s; %s\n", strings.Join(versions, ", "), strings.TrimSpace(string(postgres)), runtime.Version())
	fmt.Printf("- Hardware: %s, %d cores, %s of memory, %s/%s; load average %s at the start\n", procField("/proc/cpuinfo", "model name"),
		runtime.NumCPU(), procField("/proc/meminfo", "MemTotal"), runtime.GOOS, runtime.GOARCH, l.loadAtStart)
	fmt.Printf("- Medians over %d alternating rounds after a warm-up, on loopback, with every reply checked\n", l.rounds)
	if l.quick {
		fmt.Println("- A smoke run, on a tenth of the generated data")
	}
}

func printTable(title, legend string, columns []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Printf("\n## %s\n\n%s\n\n", title, legend)
	for _, cells := range slices.Concat([][]string{columns, slices.Repeat([]string{"---"}, len(columns))}, rows) {
		fmt.Println("| " + strings.Join(cells, " | ") + " |")
	}
}

// judge words the bounds for which there are figures, and says which were missed.
func (r result) judge(growth float64) (target, verdict string) {
	if r.err != nil {
		return "", "**failed**"
	}
	var bounds []string
	misses := r.misses
	bound := func(name string, limit, value float64, met bool, format string) {
		if limit == 0 || value == 0 {
			return
		}
		if bounds = append(bounds, fmt.Sprintf(format, number(limit))); !met {
			misses = append(misses, name)
		}
	}
	t, figure := r.target, r.figures[ours]
	bound("ratio", t.ratio, r.lead(), r.lead() >= t.ratio, "≥ %s×")
	bound(r.measure.unit, t.max, figure, figure <= t.max, "≤ %s "+r.measure.unit)
	bound("growth", t.maxGrowth, growth, growth <= t.maxGrowth, "growth ≤ %s×")
	bound("bytes", float64(t.maxBytes), float64(r.largest), r.largest <= t.maxBytes, "≤ %s bytes")
	if len(misses) > 0 {
		verdict = "**missed**: " + strings.Join(misses, ", ")
	} else if len(bounds) > 0 {
		verdict = "met"
	}
	return strings.Join(bounds, ", "), verdict
}

// lead is the better rival's figure divided by ours, or 0 with no rival.
func (r result) lead() float64 {
	var best float64
	for _, who := range []string{toolbox, dbhub, psql} {
		if figure := r.figures[who]; figure > 0 {
			best = min(cmp.Or(best, figure), figure)
		}
	}
	return ratio(best, r.figures[ours])
}

func (r result) figure(who string) string {
	if figure, measured := r.figures[who]; measured && r.err == nil {
		return number(figure) + " " + r.measure.unit
	}
	return ""
}

func (r result) remarks() string {
	remarks := append([]string{r.about}, r.notes...)
	if figure := r.figure(unlocked); figure != "" {
		remarks = append(remarks, "a point query; with "+unlocked+" "+figure)
	}
	return strings.TrimPrefix(strings.Join(remarks, "; "), "; ")
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func times(ratio float64) string {
	if ratio == 0 {
		return ""
	}
	return number(ratio) + "×"
}

// number gives three significant digits, or a whole number.
func number(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
