package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// Most clients of a service are commanded in nouns and a verb, as in "cluster
// delete", "apps:destroy" or "delete-table". This file reads such commands, so
// that no row has to list them, and a program with no row is understood too.

const (
	// These mean the same to any program.
	publishVerbs vocabulary = "publish unpublish deploy redeploy upload"
	destroyVerbs vocabulary = "destroy undeploy teardown"
	// These put code live, if the program is the client of a service.
	sendVerbs vocabulary = "push up apply sync submit converge"
	// These destroy if it is, and otherwise need a noun.
	deleteVerbs vocabulary = "delete del rm rb drop purge terminate truncate wipe"
	// These always need one.
	removeVerbs vocabulary = "remove reset erase flush"

	// storageNouns count on either side of the verb. The others count only before
	// it, since after it they are as likely to be a name: "pm2 delete app".
	storageNouns vocabulary = "cluster database db sql schema table keyspace bucket volume instance topic namespace"
	serviceNouns vocabulary = storageNouns + " app application project site service server stack deployment environment function redis postgres " +
		"vm machine droplet disk backup queue stream collection index indices kv zone domain kubernetes"
	releaseNouns vocabulary = "release deploy deployment"
	liveNouns    vocabulary = "deployment service app webapp containerapp functionapp function"

	// lookVerbs make a command harmless wherever they stand: "deploy status".
	lookVerbs vocabulary = "help list ls get describe show view info read logs log status find search history check validate verify diff plan preview init"
	// localWords make it so when they come first: "context delete".
	localWords vocabulary = "create config context alias profile plugin plugins components cache secret auth completion local emulators migration migrations"
	// taskWords come before a name that the project chose: "run deploy".
	taskWords vocabulary = "run exec task script test build lint fmt format scan generate g new add install start stop restart watch open use " +
		"switch checkout attach serve dev mcp vendor"

	dryOptions vocabulary = "dry-run dryrun dry_run dry noop no-op what-if simulate pretend check diff diff-run plan validate local list help h"
)

// A command is the leading words of a call, each split into its parts.
type command [][]string

// isCommandWord tells a subcommand from a path, a URL or a sentence.
func isCommandWord(word string) bool {
	return word != "" && word[0] != '-' && len(word) < 40 && strings.Trim(word, letters+digits+"-_:") == ""
}

func newCommand(words []string) (cmd command) {
	for _, word := range words {
		cmd = append(cmd, wordParts(word))
	}
	return cmd
}

// A reading says how much is known of the program behind a command.
type reading struct {
	// stores means that what it deletes is on a service, and serves that what
	// it sends goes live.
	stores, serves bool
	// quiet means that its "publish" only sends a message.
	quiet bool
	// stops holds more words after which there is no verb.
	stops vocabulary
}

// kind returns what the first verb of cmd does: Publish, Destroy or "".
func (r reading) kind(cmd command) action.Kind {
	var before []string
	for i, parts := range cmd {
		subject, rest := slices.Concat(before, parts), slices.Concat(cmd[i:]...)
		var next []string
		if i+1 < len(cmd) && len(cmd[i+1]) == 1 {
			next = cmd[i+1]
		}
		for _, verb := range parts {
			switch {
			case r.destroys(verb, subject, next):
				return action.Destroy
			case r.publishes(verb, subject):
				if slices.ContainsFunc(rest, lookVerbs.has) {
					return ""
				}
				return action.Publish
			case lookVerbs.has(verb) || localWords.has(verb) || r.stops.has(verb):
				return ""
			}
		}
		before = subject
	}
	return ""
}

func (r reading) destroys(verb string, subject, next []string) bool {
	if deleteVerbs.has(verb) && r.stores || destroyVerbs.has(verb) {
		return true
	}
	// "app remove-tag" removes a tag, and "remove-app" an app.
	last := subject[len(subject)-1]
	if last != verb {
		subject, next = []string{last}, nil
	}
	return (deleteVerbs.has(verb) || removeVerbs.has(verb)) && (serviceNouns.hasAny(subject) || storageNouns.hasAny(next))
}

func (r reading) publishes(verb string, subject []string) bool {
	switch {
	case publishVerbs.has(verb):
		return !r.quiet
	case verb == "create" || verb == "new":
		return releaseNouns.hasAny(subject)
	case verb == "rollback" || verb == "promote":
		return r.serves || releaseNouns.hasAny(subject) || liveNouns.hasAny(subject)
	case verb == "merge":
		return vocabulary("pr mr pull").hasAny(subject)
	case verb == "update":
		return r.serves && liveNouns.hasAny(subject)
	case verb == "push" && !r.serves:
		return !r.quiet && !storageNouns.hasAny(subject) // "db push" migrates a schema
	}
	return r.serves && sendVerbs.has(verb)
}

func (c Call) reportVerb(kind action.Kind) {
	switch kind {
	case action.Publish:
		c.Report(kind, deploys)
	case action.Destroy:
		c.Report(kind, destroysInfra)
	}
}

// seemsDry also goes by the names of the options that the row does not list.
func (a *Args) seemsDry() bool {
	return a.Dry || slices.ContainsFunc(a.Opts, func(o Opt) bool { return o.option == nil && dryOptions.has(o.Name) && !isFalse(o.Value) })
}

// run is a value for [Tool.Run].
func (r reading) run(c Call, a *Args) string {
	const maxWords = 6
	words := slices.DeleteFunc(slices.Concat(a.Path, a.Operands), func(word string) bool { return !isCommandWord(word) })
	if !a.seemsDry() && !slices.Contains(words, "help") {
		c.reportVerb(r.kind(newCommand(words[:min(len(words), maxWords)])))
	}
	return action.Unknown
}

// runClient is for the client of a service that runs code or serves packages.
func runClient(c Call, a *Args) string { return reading{stores: true, serves: true}.run(c, a) }

// runStoreClient is for one that keeps data or machines, to which "publish" and
// "up" are everyday work.
func runStoreClient(c Call, a *Args) string { return reading{stores: true, quiet: true}.run(c, a) }

// withLogin adds to a client's Run that asking for its token reads a file.
func withLogin(file string, run func(Call, *Args) string) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		parts := slices.Concat(newCommand(slices.Concat(a.Path, a.Operands))...)
		if i := slices.Index(parts, "token"); i > 0 && vocabulary("auth access identity print").has(parts[i-1]) {
			c.Read(c.expandHome(file))
		}
		return run(c, a)
	}
}
