package agent

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Needs is what an agent needs from a confined run.
type Needs struct {
	// Hosts are the entries behind the "model" group of network.allow.
	Hosts []string
	Sandbox
	// Advice says what else the owner must open, because it gives more than a model.
	Advice []string
}

// A Sandbox converts to an isolate.Profile, where the fields are described.
type Sandbox struct {
	State    []string
	Settings []string
	Copies   []string
	Private  []string
	Readable []string
	Keys     []string
	Nests    bool
}

// Needs returns what the command needs when the owner starts it.
func (c *Command) Needs(o Owner) Needs {
	o.Env = slices.Concat(o.Env, c.program) // as in `env NAME=VALUE claude`
	needs := c.needs(c.args, o)
	_, named, _ := c.args.take(strings.Fields(c.fileOptions)...)
	for _, name := range named {
		if path := o.path(strings.TrimPrefix(name, "@")); name != "" && exists(path) {
			needs.Readable = append(needs.Readable, path)
		}
	}
	needs.Settings = append(needs.Settings, needs.scriptsIn(needs.State)...)
	needs.Readable = append(needs.Readable, needs.scriptsIn(needs.Private)...)
	slices.Sort(needs.Hosts)
	needs.Hosts = slices.Compact(needs.Hosts)
	return needs
}

// scriptsIn returns the files in the agent's folders that the settings there name,
// such as a status line's script. They also run later, outside any sandbox.
func (s Sandbox) scriptsIn(folders []string) (paths []string) {
	for _, dir := range folders {
		for _, settings := range s.Settings {
			if filepath.Dir(settings) != dir {
				continue
			}
			for _, name := range found(`/`+regexp.QuoteMeta(filepath.Base(dir))+`/([\w./@+-]+)`, read(settings)) {
				if info, err := os.Stat(dir + "/" + name); err == nil && info.Mode().IsRegular() && (info.Mode()&0o100 != 0 || isScript(name)) {
					paths = append(paths, filepath.Join(dir, name))
				}
			}
		}
	}
	return paths
}

func isScript(name string) bool {
	return slices.Contains(strings.Fields(".sh .bash .zsh .py .js .mjs .cjs .ts .rb .pl"), filepath.Ext(name))
}

// hostsOf returns an entry of network.allow for each URL, with its port.
func hostsOf(urls ...string) []string {
	var entries []string
	for _, text := range urls {
		u, err := url.Parse(text)
		switch {
		case err != nil || u.Hostname() == "" || strings.Contains(u.Host, "*"):
		case u.Port() == "" && u.Scheme == "http":
			entries = append(entries, u.Host+":80")
		default:
			entries = append(entries, u.Host)
		}
	}
	return entries
}

// endpoint returns the host of baseURL if it is set, or else the usual ones.
func endpoint(baseURL string, usual ...string) []string {
	if entries := hostsOf(baseURL); entries != nil {
		return entries
	}
	return usual
}

// bedrock adds Amazon Bedrock. Its own kind of key opens nothing but models.
func (n *Needs) bedrock(o Owner, baseURL string) {
	region := cmp.Or(o.Getenv("AWS_REGION"), o.Getenv("AWS_DEFAULT_REGION"), "us-east-1")
	n.Hosts = append(n.Hosts, endpoint(baseURL, "bedrock-runtime."+region+".amazonaws.com", "bedrock."+region+".amazonaws.com")...)
	n.Keys = append(n.Keys, "AWS_BEARER_TOKEN_BEDROCK")
	if baseURL == "" && o.Getenv("AWS_BEARER_TOKEN_BEDROCK") == "" {
		n.Advice = append(n.Advice, "AWS credentials open more than Bedrock, so the sandbox withholds them: "+
			"set AWS_BEARER_TOKEN_BEDROCK, or name the variables in isolation.pass_env")
	}
}

// vertex adds Google's Vertex AI.
func (n *Needs) vertex(o Owner, baseURL, region string) {
	usual := []string{"aiplatform.googleapis.com", "oauth2.googleapis.com"}
	if region != "" && region != "global" {
		usual = append(usual, region+"-aiplatform.googleapis.com")
	}
	n.Hosts = append(n.Hosts, endpoint(baseURL, usual...)...)
	if baseURL == "" && o.Getenv("GOOGLE_API_KEY") == "" {
		n.Advice = append(n.Advice, "Google Cloud credentials open more than Vertex AI, so the sandbox hides them: name a key file in "+
			"isolation.readable, and GOOGLE_APPLICATION_CREDENTIALS in isolation.pass_env")
	}
}
