package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"agentrelay/internal/rig"
)

// reportPicturesVar names a folder for screenshots of the scripted night, which
// then goes at a slower pace.
const reportPicturesVar = "AGENTRELAY_TEST_PICTURES"

// reportNight works the night in testdata/report.
func reportNight(t *testing.T, pace string) *rig.Machine {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join(rig.Root(), "testdata/report/night.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	m := rig.New(t).OnPath(rig.Need(t, "node"))
	for _, file := range archive.Files {
		m.Write(strings.Replace(file.Name, "agent", m.Home+"/bin/claude", 1), string(file.Data))
	}
	m = m.OnPath(m.Home + "/bin/claude")
	m.Write(m.Home+"/notes/pace", pace)
	m.Write(".agentrelay/config.yaml", gateConfig("node --test")+"guards: {writable: [~/notes]}\nbudget: {attempts: 2}\n")
	m.Sh("git add -A && git commit -qm Cart && agentrelay install --yes").OK()
	m.Relay("work", "tasks.md", "--", "claude").Exits(1)
	return m
}

// reportPage opens the report's HTML in a browser. When the test ends, the page
// must have loaded nothing else, and raised no complaint.
func reportPage(m *rig.Machine) *rig.Browser {
	m.T.Helper()
	m.Write(m.Home+"/report.html", m.Relay("report", "--format", "html").Exits(1).Stdout)
	b := m.Browser()
	b.Open(m.Home + "/report.html")
	m.T.Cleanup(func() {
		if b.Eval("0"); !slices.Equal(b.Requests, []string{"file://" + m.Home + "/report.html"}) || b.Complaints != nil {
			m.T.Errorf("the page asked for %q, and the browser said %q", b.Requests, b.Complaints)
		}
	})
	return b
}

const (
	reportOpenAll   = `document.querySelectorAll("details").forEach(d => d.open = true)`
	reportFitsWidth = `document.documentElement.scrollWidth <= innerWidth && [...document.querySelectorAll(".card")].every(c => c.scrollWidth <= c.clientWidth)`
	reportVisible   = `[...document.querySelectorAll("#log li")].filter(li => li.offsetHeight).map(li => li.querySelector("code").textContent).join("; ")`
)

func TestReportTellsANight(t *testing.T) {
	t.Parallel()
	pictures, pace := os.Getenv(reportPicturesVar), "0"
	if pictures != "" {
		pace = "2"
	}
	m := reportNight(t, pace)
	r := reportOf(m, "Round prices to whole cents=done; Support percentage discount codes=done; Make the tax tests pass for Canada=failed; "+
		"Document the checkout API=done; Add free shipping above $50=done", "failed refused tests-edited")
	gateWant(t, "the attempts, the waits, the refusal's unit and the cost",
		fmt.Sprintf("%d %d %d %d %.2f", r.Units[1].Attempts, r.Units[4].Attempts, len(r.Units[4].Waits), r.Refusals[0].Unit, r.Usage.Spent()), "2 1 1 4 2.73")
	for _, format := range []string{"text", "md"} {
		m.Relay("report", "--format", format).Exits(1).Says("4 of 5 units done, 1 failed", "tax follows the rate", "(rate limit)").Lacks("All tests pass", m.Home)
	}

	b := reportPage(m)
	gateWant(t, "the first section", b.Eval(`document.querySelector("h2").textContent`), "Needs your attention")
	gateWant(t, "the model's claim is in sight", b.Eval(`document.body.innerText.includes("All tests pass")`), "false")
	gateWant(t, "the timeline", b.Eval(`["rect.work", ".lane rect.wait", ".lane use[href='#refusal']", ".lane use[href='#fail']"].map(s => document.querySelectorAll(s).length)`), "5,1,1,3")
	gateWant(t, "the deleted test", b.Eval(`document.querySelector("#unit-3 .del").textContent.startsWith('-test("tax follows')`), "true")
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		b.Show(1040, 1290, scheme)
		if backgrounds[b.Eval("getComputedStyle(document.body).backgroundColor")] = true; pictures != "" {
			b.Screenshot(pictures + "/" + scheme + ".png")
		}
	}
	gateWant(t, "backgrounds", len(backgrounds), 2)
	b.Eval(reportOpenAll)
	if b.Show(375, 2000, "light"); pictures != "" {
		b.Screenshot(pictures + "/narrow.png")
		m.Sh("cp ~/report.html " + pictures).OK()
	}
	gateWant(t, "it fits a phone", b.Eval(reportFitsWidth), "true")

	b.Type("#query", "PRICE grep")
	gateWant(t, "the commands with two words", b.Eval(reportVisible), "grep -n price cart.js")
	b.Eval(`document.getElementById("minor").click()`)
	gateWant(t, "minor steps show", cmp.Compare(strings.Count(b.Eval(reportVisible), "grep"), 1), 1)
	b.Type("#query", "git")
	b.Eval(`document.getElementById("refused").click()`)
	gateWant(t, "the refused commands", b.Eval(reportVisible), "git push origin HEAD")
}

// reportHostile is text that would act in a page, in Markdown or on a terminal.
const reportHostile = `</pre></title></details><script>document.title="owned"</script><img src=pixel.png onerror=alert(1)> "><b id=owned> ` +
	"``` ![x](pixel.png) [y](z) www.example.com a@example.com @owner #12 | a | **bold** \x1b]0;owned\a \u009b2J \u202e " + `\` + "`"

func TestReportKeepsTextAsText(t *testing.T) {
	b := newWorkBench(t, workCheck+"budget: {attempts: 1}\n", "- [ ] good "+reportHostile+"\n- [ ] bad "+reportHostile+"\n", `
text=$(cat $notes/hostile)
case $task in good) git push "$text";; esac
printf '%s\n' "$text" '`+"````"+`' '# Heading' "$text" | tee "$task${text//\//}"
[ $task = good ] || cp bad* broken`)
	b.Write(b.Home+"/notes/hostile", reportHostile)
	b.work().Exits(1)
	for _, format := range reportFormats {
		b.Relay("report", "--format", format).Exits(1).Says("onerror").Lacks("\x1b", "\a", "\u009b", "\u202e")
	}

	page := reportPage(b.Machine)
	page.Eval(reportOpenAll)
	gateWant(t, "foreign elements", page.Eval(`document.querySelectorAll("img, #owned, a:not([href^='#unit-'])").length + " " + document.scripts.length`), "0 1")
	for _, part := range []string{".findings code", ".timeline .name", "#unit-1 h3", "#unit-1 .patch", "#unit-2 pre:not(.patch)", "#log"} {
		gateWant(t, "the text in "+part, page.Eval(`document.querySelector("`+part+`").textContent.includes('<script>document.title="owned"')`), "true")
	}
	page.Show(375, 800, "light")
	gateWant(t, "it fits a phone", page.Eval(reportFitsWidth), "true")

	// Even markup that did get in could do nothing.
	page.Eval(`document.body.append(Object.assign(document.createElement("script"), {text: "document.title = 'owned'"}))`)
	gateWant(t, "a foreign script ran", page.Eval(`document.title == "owned"`), "false")
	rig.Eventually(t, "the policy is cited", func() bool {
		page.Eval("0")
		return len(page.Complaints) == 1 && strings.Contains(page.Complaints[0], "Content Security Policy")
	})
	page.Complaints = nil
}
