package isolate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
	"agentrelay/internal/shim"
)

// homeToolchains are the folders of a home that hold programs, and no secrets.
var homeToolchains = strings.Fields(`.nvm .fnm .volta .nodenv .n .bun/bin .deno/bin .pyenv .rbenv .rvm .goenv .jenv .asdf
	.sdkman/candidates .rustup .cargo/bin .ghcup .opam .dotnet .nix-profile .linuxbrew .terminfo sdk go/bin
	.local/lib .local/pipx .local/share/pipx .local/share/uv/python .local/share/uv/tools .local/share/mise
	.local/share/fnm .local/share/gem .local/share/virtualenvs .virtualenvs .tool-versions .python-version .nvmrc
	.cache/ms-playwright .cache/puppeteer .cache/Cypress`)

// toolchainVariables name files and folders that tools need.
var toolchainVariables = strings.Fields(`GOROOT JAVA_HOME RUSTUP_HOME PYENV_ROOT NVM_DIR ASDF_DATA_DIR MISE_DATA_DIR
	VIRTUAL_ENV CONDA_PREFIX ANDROID_HOME DOTNET_ROOT PNPM_HOME NODE_PATH LD_LIBRARY_PATH TERMINFO PIP_FIND_LINKS
	SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO
	PIP_CERT CARGO_HTTP_CAINFO`)

// addToolchains shows the programs that the owner has outside the system folders.
func (v *view) addToolchains() {
	entries, _ := os.ReadDir(v.home) // with no home, there is nothing in it
	for _, name := range homeToolchains {
		first, _, _ := strings.Cut(name, "/")
		if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == first }) {
			v.show(filepath.Join(v.home, name))
		}
	}
	for _, name := range toolchainVariables {
		for _, path := range filepath.SplitList(v.spec.getenv(name)) {
			v.show(path)
		}
	}
	for _, dir := range filepath.SplitList(v.spec.getenv("PATH")) {
		// What is in the owner's tree, such as node_modules/.bin, an earlier agent may have made.
		if realpath.Exact.Within(dir, v.spec.Trusted.Main) && v.spec.Trusted.Main != v.home {
			continue
		}
		if dir, info := v.find(dir); info != nil && !v.visible(dir) {
			v.showPrograms(dir)
		}
	}
}

// showPrograms shows a folder on PATH, and what its programs need.
func (v *view) showPrograms(dir string) {
	if v.showInstallation(dir) {
		return
	}
	v.show(dir)
	entries, _ := os.ReadDir(dir) // unreadable inside too
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 {
			v.showProgram(filepath.Join(dir, entry.Name()))
		}
	}
}

// showProgram shows one program, and what it was installed with.
func (v *view) showProgram(path string) {
	path, info := v.find(path)
	if info == nil || info.IsDir() || v.visible(path) {
		return
	}
	if _, secret := v.secrets.Match(path, false); !secret && !v.showInstallation(filepath.Dir(path)) {
		v.show(path)
	}
}

// showInstallation shows the npm or Unix installation that dir belongs to, if any.
func (v *view) showInstallation(dir string) bool {
	if prefix, _, ok := strings.Cut(dir+"/", "/node_modules/"); ok {
		v.show(prefix + "/node_modules")
		return true
	}
	prefix := filepath.Dir(dir)
	if _, taken := v.mounts[prefix]; taken || !slices.Contains([]string{"bin", "sbin", "shims"}, filepath.Base(dir)) ||
		prefix == v.home+"/.local" || prefix == v.home+"/go" || v.secrets.StoreBeneath(prefix) != "" {
		return false
	}
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(prefix, name))
		return err == nil
	}
	// A checkout with its scripts on PATH is one of the owner's projects.
	if !slices.ContainsFunc([]string{"lib", "libexec", "versions"}, has) || has(".git") && !has("libexec") || has(".env") {
		return false
	}
	v.show(prefix)
	return true
}

// interpreters take the path of a script as their first operand.
var interpreters = strings.Fields("sh bash dash zsh python node ruby perl")

// addCommand shows the program that the owner named, and its script.
func (v *view) addCommand() {
	for _, path := range v.spec.folders(v.spec.Profile.Readable) {
		v.show(path)
	}
	argv := v.spec.Argv
	if strings.Contains(argv[0], "/") {
		v.showProgram(v.spec.fromDir(argv[0]))
	} else if path, ok := shim.Real(argv[0], v.spec.getenv("PATH")); ok && !v.ownSystem {
		v.showProgram(path)
	}
	if len(argv) > 1 && slices.Contains(interpreters, strings.TrimRight(filepath.Base(argv[0]), "0123456789.")) {
		v.showProgram(v.spec.fromDir(argv[1]))
	}
}

// linkedCaches are the caches that no variable can move, by their place in a home.
var linkedCaches = strings.Fields(".cargo/registry .cargo/git .m2/repository .gradle")

// addCaches gives the tools caches that last, and that only sandboxes use.
func (v *view) addCaches() error {
	source := v.spec.Trusted.State.Caches()
	if err := os.MkdirAll(source, 0o700); err != nil {
		return err
	}
	if v.cache = v.home + "/.cache"; !v.private(v.cache) {
		v.cache = "/var/tmp/.cache"
	}
	source, _ = filepath.EvalSymlinks(source) // it was just made
	v.add(keeper.Mount{Kind: keeper.Writable, Path: v.cache, Source: source, Dir: true})
	for _, name := range linkedCaches {
		if v.holds(filepath.Join(v.home, name)) {
			continue // the config shows the owner's
		}
		folder := strings.ReplaceAll(name[1:], "/", "-")
		_ = os.Mkdir(filepath.Join(source, folder), 0o700) // there from an earlier run
		v.add(keeper.Mount{Kind: keeper.Link, Path: filepath.Join(v.home, name), Source: filepath.Join(v.cache, folder)})
	}
	return nil
}

// cacheVariables point each tool at its folder in the private cache.
func cacheVariables(cache string) []string {
	return []string{
		"XDG_CACHE_HOME=" + cache, "GOCACHE=" + cache + "/go-build", "GOMODCACHE=" + cache + "/go-mod",
		"npm_config_cache=" + cache + "/npm", "pnpm_config_store_dir=" + cache + "/pnpm-store",
		"YARN_CACHE_FOLDER=" + cache + "/yarn", "BUN_INSTALL_CACHE_DIR=" + cache + "/bun",
		"PIP_CACHE_DIR=" + cache + "/pip", "UV_CACHE_DIR=" + cache + "/uv", "CCACHE_DIR=" + cache + "/ccache",
	}
}
