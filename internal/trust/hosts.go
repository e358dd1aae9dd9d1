package trust

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay/classify/tool"
	"agentrelay/internal/repo"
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
	{
		programs: []string{"pip", "pip3", "python3", "uv", "poetry"}, public: []string{"pypi.org", "files.pythonhosted.org"},
		variables: []string{"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL"},
		files:     []string{"/etc/pip.conf", ".pip/pip.conf", ".config/pip/pip.conf", "Library/Application Support/pip/pip.conf", "/etc/uv/uv.toml", ".config/uv/uv.toml"},
	},
	{programs: []string{"cargo"}, public: []string{"index.crates.io", "static.crates.io"}, files: []string{".cargo/config.toml", ".cargo/config"}},
	{programs: []string{"gem", "bundle"}, public: []string{"rubygems.org", "index.rubygems.org"}, files: []string{".gemrc", ".bundle/config"}},
	{programs: []string{"mvn", "gradle"}, public: []string{"repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org"}},
}

// registries returns the hosts that the owner's package managers are set to use.
// They are asked outside the workspace, whose files must not widen the list.
func registries(ctx context.Context, r *Record) []string {
	found := make([][]string, len(managers))
	var group sync.WaitGroup
	for i, m := range managers {
		group.Go(func() { found[i] = m.hosts(ctx, r) })
	}
	group.Wait()
	return unique(slices.Concat(found...))
}

func (m manager) hosts(ctx context.Context, r *Record) []string {
	find := func(name string) (string, bool) { return shim.Real(name, r.Getenv("PATH")) }
	if !slices.ContainsFunc(m.programs, func(name string) bool { _, ok := find(name); return ok }) {
		return nil
	}
	hosts := slices.Clone(m.public)
	if program, ok := find(m.programs[0]); ok && m.ask != nil {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, program, m.ask...)
		cmd.Dir, cmd.Env = "/", append(slices.Clone(r.Env), "GOTOOLCHAIN=local", "npm_config_update_notifier=false", "npm_config_logs_max=0")
		answer, _ := cmd.Output() // a manager that does not run downloads nothing either
		hosts = append(hosts, hostsIn(`(?m)(?:https?://(?:[^\s/@]*@)?|^)([\w-]+(?:\.[\w-]+)+)\b`, string(answer))...)
	}
	const urls = `(?m)https?://(?:[^\s/@]*@)?([\w.-]+)`
	for _, name := range m.variables {
		hosts = append(hosts, hostsIn(urls, os.Getenv(name))...)
	}
	for _, file := range m.files {
		if !filepath.IsAbs(file) {
			file = filepath.Join(r.Home, file)
		}
		text, _ := os.ReadFile(file) // most don't exist
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != ';' {
				hosts = append(hosts, hostsIn(urls, line)...)
			}
		}
	}
	return hosts
}

func hostsIn(pattern, text string) []string {
	var hosts []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		hosts = append(hosts, strings.ToLower(match[1]))
	}
	return hosts
}

// remotes returns the hosts of the repository's remotes.
func remotes(ctx context.Context, git *repo.Repo) ([]string, error) {
	list, err := git.Output(ctx, "remote", "--verbose")
	var hosts []string
	for line := range strings.Lines(string(list)) {
		if fields := strings.Fields(line); len(fields) > 1 {
			if address, ok := tool.ParseRemote(fields[1]); ok && address.Host != "" {
				hosts = append(hosts, address.Host)
			}
		}
	}
	return unique(hosts), err
}

func unique(hosts []string) []string {
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
