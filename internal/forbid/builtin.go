package forbid

import (
	"bytes"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// stores are the credential stores of a home folder.
var stores = []string{
	".ssh", ".gnupg", ".netrc", ".git-credentials", ".config/git/credentials", ".password-store",
	".local/share/keyrings", "Library/Keychains",
	".aws/credentials", ".aws/sso/cache", ".aws/cli/cache", ".azure", ".config/gcloud", ".oci", ".kube/config",
	".docker/config.json", ".config/containers/auth.json", ".config/gh/hosts.yml", ".config/hub",
	".config/glab-cli/config.yml", ".config/doctl/config.yaml", ".config/rclone/rclone.conf", ".config/sops/age",
	".config/op", ".fly/config.yml", ".s3cfg", ".boto", ".vault-token", ".terraform.d/credentials.tfrc.json",
	".npmrc", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials",
	".m2/settings-security.xml", ".composer/auth.json", ".config/composer/auth.json", ".cache/huggingface/token",
	".pgpass", ".my.cnf", ".mylogin.cnf",
	".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
	".local/share/opencode/auth.json", ".config/github-copilot", ".copilot/config.json",
}

// systemStores are the machine's own.
var systemStores = []string{"/etc/shadow", "/etc/gshadow", "/etc/ssl/private"}

// Stores returns the absolute paths of the credential stores, files and
// folders, that the home folder may have.
func Stores(home string) []string {
	paths := make([]string, len(stores))
	for i, name := range stores {
		paths[i] = filepath.Join(home, name)
	}
	return paths
}

// publicInStore reports whether a file in a credential store is one of those
// that hold no secret.
func publicInStore(file string) bool {
	name := path.Base(file)
	return path.Base(path.Dir(file)) == ".ssh" && (strings.HasSuffix(name, ".pub") ||
		strings.HasPrefix(name, "known_hosts") || name == "config" || name == "authorized_keys")
}

// notSecret holds the parts of a name that mark a template, a public key, or
// source code that is about secrets.
var notSecret = []string{
	"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "pub", "public",
	"js", "mjs", "cjs", "ts", "py", "go", "rb", "md",
}

// secretName returns the built-in pattern that a file's name matches, or "".
func secretName(name string) string {
	name = strings.ToLower(name)
	pattern := namePattern(name)
	if pattern == "" {
		return ""
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		if slices.Contains(notSecret, part) {
			return ""
		}
	}
	return pattern
}

func namePattern(name string) string {
	if rest, ok := strings.CutPrefix(name, ".env"); ok && (rest == "" || strings.IndexByte(".-_~", rest[0]) >= 0) {
		return ".env*"
	}
	switch name {
	case "process.env", "import.meta.env", "go.env":
		return ""
	case ".dev.vars", ".netrc", ".git-credentials", ".pgpass":
		return name
	}
	ext := path.Ext(name)
	switch ext {
	case ".env", ".key", ".p12", ".pfx", ".p8", ".jks", ".keystore", ".ppk":
		return "*" + ext
	case ".pem":
		if (strings.Contains(name, "key") || strings.Contains(name, "priv")) && !strings.Contains(name, "pub") {
			return "*key*.pem"
		}
	case "", ".bak", ".old":
		for _, key := range [...]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"} {
			if strings.HasPrefix(name, key) {
				return key + "*"
			}
		}
		if strings.HasPrefix(name, "ssh_host_") && strings.HasSuffix(name, "_key") {
			return "ssh_host_*_key"
		}
	}
	return ""
}

// holdsPrivateKey looks into a PEM file, whose name says nothing: most are
// certificates.
func holdsPrivateKey(file string) bool {
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return false
	}
	head, _ := io.ReadAll(io.LimitReader(f, 64<<10))
	return bytes.Contains(head, []byte("PRIVATE KEY-----"))
}

// Dependencies reports whether a folder of this name holds installed packages.
// Their test keys and dotenv files are public, and the built-in list skips them.
func Dependencies(name string) bool {
	return name == "node_modules" || name == "site-packages" || name == "dist-packages"
}

func inDependencies(file string) bool {
	for name := range strings.SplitSeq(file, "/") {
		if Dependencies(name) {
			return true
		}
	}
	return false
}
