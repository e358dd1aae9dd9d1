package install

import (
	"path/filepath"

	"agentrelay/internal/state"
)

// A folder is AgentRelay's folder within a repository's common git folder.
type folder string

func folderIn(commonDir string) folder { return folder(commonDir + "/agentrelay") }

// HooksDir returns the folder that git runs a repository's hooks from, once
// AgentRelay is installed there. It is spelled as git spells it, and must not be
// cleaned.
func HooksDir(commonDir string) string { return folderIn(commonDir).pinnedHooks() }

func (f folder) commonDir() string { return filepath.Dir(string(f)) }

// config is what the repository's config includes.
func (f folder) config() string { return string(f) + "/config" }

// pinned is what config includes, for as long as the repository has not moved.
func (f folder) pinned() string { return string(f) + "/config.pinned" }

func (f folder) hooks() string { return string(f) + "/hooks" }

// pinnedHooks is our core.hooksPath, which has two readings. Git leaves it to the
// kernel, which follows the link and comes to [folder.hooks]. Installers such as Git
// LFS's cancel the link against the "..", and so write to [folder.owners], as they
// would without us.
func (f folder) pinnedHooks() string { return f.detour() + "/../hooks" }

// detour is a link to [folder.hooks].
func (f folder) detour() string { return string(f) + "/yours/via" }

// owners is a link to the folder of the owner's hooks.
func (f folder) owners() string { return string(f) + "/yours/hooks" }

// moved holds the hooks that serve once the repository is somewhere else, and
// [folder.interpreter] with it.
func (f folder) moved() string { return string(f) + "/moved" }

// relativeHooks is [folder.moved] as seen from the main tree.
func (f folder) relativeHooks(main string) string {
	if relative, err := filepath.Rel(main, f.moved()); err == nil {
		return relative
	}
	return f.moved()
}

// displaced is where lefthook puts our pre-push. See [pushHook].
func (f folder) displaced() string { return f.hooks() + "/pre-push.old" }

// script is what every hook runs.
func (f folder) script() string { return string(f) + "/hook.sh" }

// interpreter is a hard link to the shim.
func (f folder) interpreter() string { return string(f) + "/" + state.ShimName }

// adopted holds hooks that an installer wrote into ours, when the owner's folder
// is tracked or shared. They run in place of that folder's.
func (f folder) adopted() string { return string(f) + "/adopted" }

// survey caches what git's config says about hooks.
func (f folder) survey() string { return string(f) + "/survey.json" }

// starter is a copy of the starter config, to tell whether the owner edited it.
func (f folder) starter() string { return string(f) + "/starter.yaml" }

// plainHooks is where git looks for hooks unless it is told otherwise.
func (f folder) plainHooks() string { return f.commonDir() + "/hooks" }
