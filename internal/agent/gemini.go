package agent

import "strings"

var gemini = Profile{
	Name: "gemini", Title: "Gemini CLI", Package: "@google/gemini-cli",
	Housekeeping: []string{"play.googleapis.com"},
	Marker:       "GEMINI_CLI",

	headless: func(a arguments) bool { return a.has("-p", "--prompt") },
	unattended: func(a arguments, turn Turn) arguments {
		a = a.set("stream-json", "--output-format", "-o").set(turn.Resume, "--resume", "-r").ensure(true, "--skip-trust")
		return a.ensure(turn.SkipPermissions, "--yolo", "-y", "--approval-mode").set(turn.Prompt, "--prompt", "-p")
	},
	needs: geminiNeeds,
}

func geminiHome(o Owner) string { return o.folder("GEMINI_CLI_HOME", "") + "/.gemini" }

func geminiNeeds(_ arguments, o Owner) Needs {
	home := geminiHome(o)
	n := Needs{Sandbox: Sandbox{
		State:    []string{home},
		Settings: append(under(home, "settings.json .env GEMINI.md extensions/ commands/ policies/ agents/ skills/ hooks/"), ".gemini/"),
		Keys:     strings.Fields("GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL GEMINI_CLI_CUSTOM_HEADERS"),
	}}
	login := strings.Join(found(`"selectedType"\s*:\s*"([^"]*)"`, read(home+"/settings.json")), "")
	if login == "vertex-ai" || o.isOn("GOOGLE_GENAI_USE_VERTEXAI") {
		n.vertex(o, o.getenv("GOOGLE_VERTEX_BASE_URL"), o.getenv("GOOGLE_CLOUD_LOCATION"))
		return n
	}
	n.Hosts = endpoint(o.getenv("GOOGLE_GEMINI_BASE_URL"), "generativelanguage.googleapis.com")
	if login != "gemini-api-key" {
		n.Hosts = append(n.Hosts, endpoint(o.getenv("CODE_ASSIST_ENDPOINT"), "cloudcode-pa.googleapis.com")...)
		n.Hosts = append(n.Hosts, "oauth2.googleapis.com")
	}
	return n
}
