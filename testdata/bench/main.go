// Command bench turns the output of `go test -bench` into a table of ratios, and
// holds each target against it. It fails if a benchmark did, not for a missed target.
package main

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// A result is one benchmark's figures by unit. "ms" is AgentRelay's time and
// "ms-NAME" a baseline's. From these come the ratio "x-NAME" and the difference
// "ms-over-NAME".
type result struct {
	name    string
	figures map[string]float64
}

var resultLine = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(\d.*)$`)

func parse(line string) (r result, ok bool) {
	match := resultLine.FindStringSubmatch(line)
	if match == nil {
		return r, false
	}
	r = result{match[1], map[string]float64{}}
	for pair := range slices.Chunk(strings.Fields(match[2]), 2) {
		if value, err := strconv.ParseFloat(pair[0], 64); err == nil && len(pair) == 2 && pair[1] != "ns/op" {
			r.figures[pair[1]] = value
		}
	}
	return r, true
}

// figure returns a reported or a derived figure.
func (r result) figure(unit string) (float64, bool) {
	if name, ok := strings.CutPrefix(unit, "x-"); ok {
		baseline, ok := r.figures["ms-"+name]
		return r.figures["ms"] / baseline, ok
	}
	if name, ok := strings.CutPrefix(unit, "ms-over-"); ok {
		baseline, ok := r.figures["ms-"+name]
		return r.figures["ms"] - baseline, ok
	}
	value, ok := r.figures[unit]
	return value, ok
}

// row returns the result's cells, with a tab between them.
func (r result) row() string {
	var own string
	var others, verdicts []string
	for _, unit := range slices.Sorted(maps.Keys(r.figures)) {
		value := r.figures[unit]
		if name, ok := strings.CutPrefix(unit, "ms-"); ok {
			others = append(others, fmt.Sprintf("%sx %s (%s)", short(r.figures["ms"]/value), name, short(value)))
		} else if unit == "ms" {
			own = short(value)
		} else {
			others = append(others, short(value)+" "+unit)
		}
	}
	for _, t := range targets {
		if t.benchmark == r.name {
			verdicts = append(verdicts, t.verdict(r))
		}
	}
	return strings.Join([]string{r.name, own, strings.Join(others, ", "), strings.Join(verdicts, "; ")}, "\t")
}

// short gives three significant digits, and no exponent.
func short(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func main() {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "BENCHMARK\tMS\tAGAINST (MS)\tTARGET")
	measured, status := map[string]bool{}, 0
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		line := lines.Text()
		if r, ok := parse(line); ok {
			measured[r.name] = true
			fmt.Fprintln(table, r.row())
			fmt.Fprintln(os.Stderr, "measured", r.name)
		} else if strings.Contains(line, "FAIL") {
			status = 1
			fmt.Fprintln(os.Stderr, line)
		} else if strings.HasPrefix(line, " ") {
			fmt.Fprintln(os.Stderr, line)
		}
	}
	_ = table.Flush()
	var absent []string
	for _, t := range targets {
		if !measured[t.benchmark] {
			absent = append(absent, t.benchmark)
		}
	}
	if len(absent) > 0 {
		fmt.Println("Targets not measured:", strings.Join(slices.Compact(absent), ", "))
	}
	os.Exit(status)
}
