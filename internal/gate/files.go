package gate

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"agentrelay/internal/config"
	"agentrelay/internal/lazy"
)

var (
	testFile = lazy.Regexp(`(?:^|/)(?:test_[^/]*\.\w+|test-[^/]*\.[cm]?[jt]s|test\.[cm]?[jt]s|tests?\.(?:rs|py)|[^/]*[_.-](?:tests?|spec)\.\w+|` +
		`[^/]*(?:Tests?|IT|Spec)\.(?:java|kt|scala|groovy|cs|php|swift)|[^/]*\.(?:bats|feature))$`)
	testFolder = lazy.Regexp(`(?:^|/)(?:tests?|specs?|__tests__|e2e)/`)
	fixture    = lazy.Regexp(`(?:^|/)(?:testdata|fixtures?|__fixtures__|__snapshots__|__mocks__|test-classes|resources/test)/`)

	// definition matches the files that say which tests run, and how.
	definition = lazy.Regexp(`^(?:(?:GNUm|[Mm])akefile|.*\.mk|[Jj]ustfile|Taskfile\.ya?ml|Rakefile|package\.json|deno\.jsonc?|\.npmrc|` +
		`(?:jest|vitest|vite|playwright|karma|ava)\.(?:conf|config|setup|workspace)\..*|\.mocharc\..*|\.rspec|phpunit\.xml.*|` +
		`\.?pytest\.ini|conftest\.py|tox\.ini|noxfile\.py|setup\.cfg|pyproject\.toml|\.coveragerc|Cargo\.toml|build\.rs|go\.work|` +
		`pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|CMakeLists\.txt|\.golangci\.\w+)$`)

	// launcher matches the words after which a file is run, and onlyChecks a launcher
	// with an option that keeps it from that.
	launcher = lazy.Regexp(`^(?:(?:ba|da|z|k)?sh|python[\d.]*|node|deno|bun|tsx|ts-node|ruby|perl|php|lua|Rscript|java|pwsh|run|exec|source|\.|` +
		`env|time|timeout|nice|xvfb-run|if|then|else|do|while|until|!|\{)$`)
	onlyChecks = lazy.Regexp(`^(?:\S*sh -n|(?:node|ruby|perl) -c|php -l|python\S* -m|\S+ --check)$`)
	// settings matches the names of files that hold settings or expected output, and
	// settingsOption the options that name one.
	settings       = lazy.Regexp(`\.(?:jsonc?|ya?ml|toml|ini|cfg|conf|xml)$|(?:^|[/.=_-])(?:conf|config|expected|golden)(?:[._-][^/]*)?$|(?:^|[/=])\.\w+rc(?:\.\w+)?$`)
	settingsOption = lazy.Regexp(`^--(?:config|require|import|rcfile|project|setup)[\w-]*$`)

	// report matches what test runs leave behind, and projects forget to ignore.
	report = lazy.Regexp(`(?:^|/)(?:(?:coverage|htmlcov|test-results|test-reports|surefire-reports|playwright-report|target/(?:debug|release|tmp))/.*|` +
		`target/(?:CACHEDIR\.TAG|\.rustc_info\.json)|[^/]*\.egg-info/.*|\.coverage(?:\.[^/]*)?|(?:c|cover|coverage|cpu|mem|profile)\.(?:out|txt|xml|html|json|cov|prof)|` +
		`lcov\.info|[^/]*(?i:junit|report|results?)[^/]*\.xml|TEST-[^/]*\.xml|[^/]*\.(?:log|coverprofile|tsbuildinfo|gcda|gcno|profraw)|\.eslintcache)$`)

	caches       = []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".nyc_output", ".tox", ".gradle"}
	dependencies = []string{"node_modules", ".venv", "venv"}
	lockFiles    = []string{"Cargo.lock", "package-lock.json", "uv.lock", "Gemfile.lock"}
)

// IsTestFile reports whether a file, named as git does, holds tests by its name.
func IsTestFile(file string) bool {
	return testFile().MatchString(file) && !fixture().MatchString(file)
}

// IsTest reports whether a file is a test or belongs to one.
func IsTest(file string) bool {
	return testFile().MatchString(file) || testFolder().MatchString(file) || fixture().MatchString(file)
}

// DefinesTests reports whether a file has a say in what the validators run: it
// configures a build or test tool, or a validator's command runs it or takes
// settings from it. A file that a command only compiles or checks has none.
func DefinesTests(file string, validators []config.Validator) bool {
	return definition().MatchString(path.Base(file)) || slices.ContainsFunc(validators, func(v config.Validator) bool {
		return slices.ContainsFunc(steeringWords(v.Run), func(word string) bool {
			// After a cd, the command names the file by the end of its path.
			word = path.Clean(word)
			return file == word || strings.Contains(word, ".") && strings.HasSuffix(file, "/"+word)
		})
	})
}

// steeringWords returns the words of shell text that may name a program to run, or settings.
func steeringWords(text string) (words []string) {
	split := func(s, at string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(at, r) })
	}
	for _, command := range split(text, "\n;&|()`") {
		runs, program := true, "" // whether the next operand is run, and the last word that was
		for _, word := range split(command, " \t<>'\"") {
			name, value, _ := strings.Cut(word, "=")
			isOption := strings.HasPrefix(word, "-")
			names := settingsOption().MatchString(name) || word == "-f" && program == "make"
			if runs && !isOption || names || settings().MatchString(word) {
				words = append(words, cmp.Or(value, word))
			}
			switch {
			case isOption:
				runs = names && value == "" || runs && !onlyChecks().MatchString(program+" "+word)
			case runs && (value != "" || unicode.IsDigit(rune(word[0]))): // a variable, or a launcher's time limit
			case runs || launcher().MatchString(word):
				program = path.Base(word)
				runs = launcher().MatchString(program)
			}
		}
	}
	return words
}

// IsDependencies reports whether a folder's name is that of installed packages.
func IsDependencies(name string) bool { return slices.Contains(dependencies, name) }

// IsCache reports whether a file lies in a tool's cache. A new one is nobody's work,
// even where git does not ignore it.
func IsCache(file string) bool { return folderOf(file, caches) != "" }

// DependenciesOf returns the folder above file that is named like one of installed
// packages, or "".
func DependenciesOf(file string) string { return folderOf(file, dependencies) }

// folderOf returns the first folder above file with one of the names, unless the
// file is a test's data.
func folderOf(file string, names []string) string {
	parts := strings.Split(path.Dir(file), "/")
	at := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(names, part) })
	if at < 0 || fixture().MatchString(strings.Join(parts[:at+1], "/")) {
		return ""
	}
	return strings.Join(parts[:at+1], "/")
}

// IsArtefact reports whether an untracked file that a validator wrote is a
// by-product, such as a coverage report, and not a change to the work. A lock
// file is one only if the validator created it.
func IsArtefact(file string, created bool) bool {
	return IsCache(file) || DependenciesOf(file) != "" || report().MatchString(file) || created && slices.Contains(lockFiles, path.Base(file))
}
