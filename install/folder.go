package install

import "path/filepath"

// A folder is AgentRelay's folder within a repository's common git folder.
type folder string

func folderIn(commonDir string) folder { return folder(commonDir + "/agentrelay") }

// HooksDir returns the folder that git runs a repository's hooks from, once
// AgentRelay is installed there.
func HooksDir(commonDir string) string { return folderIn(commonDir).hooks() }

func (f folder) commonDir() string { return filepath.Dir(string(f)) }

// config is what the repository's config includes.
func (f folder) config() string { return string(f) + "/config" }

// pinned is what config includes, for as long as the repository has not moved.
func (f folder) pinned() string { return string(f) + "/config.pinned" }

func (f folder) hooks() string { return string(f) + "/hooks" }

// owner is a link to the folder of the owner's hooks.
func (f folder) owner() string { return string(f) + "/owner" }

// adopted holds hooks that an installer wrote into ours, when the owner's folder
// is tracked or shared. They run in place of that folder's.
func (f folder) adopted() string { return string(f) + "/adopted" }

// survey caches what git's config says about hooks.
func (f folder) survey() string { return string(f) + "/survey.json" }

// starter is a copy of the starter config, to tell whether the owner edited it.
func (f folder) starter() string { return string(f) + "/starter.yaml" }

// plainHooks is where git looks for hooks unless it is told otherwise.
func (f folder) plainHooks() string { return f.commonDir() + "/hooks" }

// relativeHooks is the hooks folder as seen from the main tree.
func (f folder) relativeHooks(main string) string {
	if relative, err := filepath.Rel(main, f.hooks()); err == nil {
		return relative
	}
	return f.hooks()
}
