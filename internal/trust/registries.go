package trust

import (
	"context"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay/internal/hosts"
	"agentrelay/internal/lazy"
	"agentrelay/internal/shim"
)

// A manager is a family of package managers, and how to learn its registries.
type manager struct {
	// programs are the family's commands. One must be on PATH.
	programs []string
	// ask are the arguments with which the first program prints its registries.
	ask []string
	// variables and files may name more. Relative files are in the home folder.
	variables, files []string
	// public are the family's own hosts, where it can't be asked for them.
	public []string
}

var managers = []manager{
	{programs: []string{"go"}, ask: []string{"env", "GOPROXY", "GOSUMDB"}},
	{
		programs: []string{"npm", "pnpm", "bun"}, ask: []string{"config", "get", "registry"},
		variables: []string{"NPM_CONFIG_REGISTRY", "npm_config_registry"}, files: []string{".npmrc", ".bunfig.toml"},
	},
	{
		programs: []string{"yarn"}, public: []string{"registry.yarnpkg.com"},
		variables: []string{"YARN_NPM_REGISTRY_SERVER"}, files: []string{".yarnrc", ".yarnrc.yml"},
	},
	{programs: []string{"deno"}, public: []string{"jsr.io", "npm.jsr.io", "deno.land"}},
	{
		programs: []string{"pip", "pip3", "python3", "uv", "poetry"}, public: []string{"pypi.org", "files.pythonhosted.org"},
		variables: []string{"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL"},
		files:     []string{"/etc/pip.conf", ".pip/pip.conf", ".config/pip/pip.conf", "Library/Application Support/pip/pip.conf", "/etc/uv/uv.toml", ".config/uv/uv.toml"},
	},
	{programs: []string{"cargo"}, public: []string{"index.crates.io", "static.crates.io"}, files: []string{".cargo/config.toml", ".cargo/config"}},
	{programs: []string{"gem", "bundle"}, public: []string{"rubygems.org", "index.rubygems.org"}, files: []string{".gemrc", ".bundle/config"}},
	{
		// A project's mvnw or gradlew needs only Java.
		programs: []string{"mvn", "gradle", "java"}, files: []string{".m2/settings.xml"},
		public: []string{"repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"},
	},
	{programs: []string{"dotnet"}, public: []string{"api.nuget.org"}},
}

// registries returns the hosts that the owner's package managers are set to use.
// They are asked outside the workspace, so that its settings name no host.
func (r *Record) registries(ctx context.Context) []string {
	found := make([][]string, len(managers)+1)
	var group sync.WaitGroup
	for i, m := range managers {
		group.Go(func() { found[i] = m.hosts(ctx, r) })
	}
	found[len(managers)] = r.goDownloads(ctx)
	group.Wait()
	return unique(slices.Concat(found...))
}

func (m manager) hosts(ctx context.Context, r *Record) []string {
	if !slices.ContainsFunc(m.programs, func(name string) bool { _, found := shim.Real(name, r.Getenv("PATH")); return found }) {
		return nil
	}
	found := slices.Clone(m.public)
	if m.ask != nil {
		answer, _ := r.ask(ctx, m.programs[0], m.ask...) // a manager that does not run downloads nothing either
		found = append(found, hostsIn(answer)...)
		found = append(found, bareHost().FindAllString(urlHost().ReplaceAllString(answer, "/"), -1)...)
	}
	for _, name := range m.variables {
		found = append(found, hostsIn(os.Getenv(name))...)
	}
	for _, file := range m.files {
		if !filepath.IsAbs(file) {
			file = filepath.Join(r.Home, file)
		}
		text, _ := os.ReadFile(file) // most don't exist
		found = append(found, hostsIn(noSetting().ReplaceAllString(string(text), ""))...)
	}
	return found
}

// goDownloads returns where Go's default proxy redirects to for large modules.
// That host stores other people's files too, so only a Go project gets it.
func (r *Record) goDownloads(ctx context.Context) []string {
	for _, pattern := range []string{"go.mod", "*/go.mod", "*/*/go.mod"} {
		if modules, _ := fs.Glob(os.DirFS(r.Main), pattern); modules == nil {
			continue
		}
		if changed, err := r.ask(ctx, "go", "env", "-changed", "GOPROXY"); err == nil && changed == "" {
			return []string{"storage.googleapis.com"}
		}
		break
	}
	return nil
}

// ask returns what one of the owner's package managers prints.
func (r *Record) ask(ctx context.Context, name string, args ...string) (string, error) {
	program, found := shim.Real(name, r.Getenv("PATH"))
	if !found {
		return "", exec.ErrNotFound
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = "/", append(slices.Clone(r.Env), "GOTOOLCHAIN=local", "npm_config_update_notifier=false", "npm_config_logs_max=0")
	answer, err := cmd.Output()
	return strings.TrimSpace(string(answer)), err
}

var (
	urlHost = lazy.Regexp(`https?://(?:[^\s/]*@)?([\w.-]+)(?::(\d+))?`)
	// bareHost is how Go names a proxy or a checksum database without a scheme.
	bareHost = lazy.Regexp(`(?m)^[a-z\d-]+(?:\.[a-z\d-]+)+`)
	// noSetting matches comments, and the URLs that name an XML file's schema.
	noSetting = lazy.Regexp(`(?m)(?:^|\s)[#;].*|(?s:<!--.*?-->)|(?:xmlns[:\w]*|schemaLocation)\s*=\s*"[^"]*"`)
)

// hostsIn returns an entry of network.allow for each URL in text. One on this
// machine keeps its port, which is what a sandbox forwards.
func hostsIn(text string) []string {
	var found []string
	for _, match := range urlHost().FindAllStringSubmatch(text, -1) {
		host, port := strings.ToLower(match[1]), match[2]
		if hosts.Loopback(host) && port != "" {
			host = net.JoinHostPort(host, port)
		}
		found = append(found, host)
	}
	return found
}
