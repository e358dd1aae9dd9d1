package tool

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(containerTools) }

const (
	pushesImage    = "pushes an image"
	deletesVolumes = "deletes volumes"
	composeOptions = "f,file= p,project-name= profile= env-file=read project-directory= progress= ansi= parallel= dry-run:dry"
	// An option of "run" that took a value unnoticed would hide the image's name.
	runOptions = "v,volume= mount= e,env= env-file=read w,workdir= u,user= p,publish= name= entrypoint= network,net= h,hostname= l,label= m,memory= " +
		"a,attach= c,cpu-shares= cpus= cpuset-cpus= gpus= platform= pull= restart= add-host= cap-add= cap-drop= device= dns= expose= group-add= " +
		"health-cmd= health-interval= health-retries= health-timeout= health-start-period= ip= ipc= pid= uts= userns= cgroupns= link= log-driver= log-opt= " +
		"memory-swap= network-alias= pids-limit= runtime= security-opt= shm-size= stop-signal= stop-timeout= sysctl= tmpfs= ulimit= volumes-from= " +
		"cidfile=write detach-keys= index= pod= label-file= mac-address="
)

var containerTools = []Tool{
	{Names: "docker podman nerdctl buildah finch", Style: Exact, Options: "H,host=link context= config= log-level=", Subs: append(dockerCommands(), []Tool{
		{Names: "image container buildx builder manifest", Options: "builder=", Subs: dockerCommands()},
		{Names: "compose", Options: composeOptions, Subs: composeCommands()},
		{Names: "login", Options: "u,username= p,password=", Operands: "host"},
		{Names: "volume", Subs: []Tool{{Names: "rm remove prune", Does: action.Destroy, Detail: deletesVolumes}}},
		{Names: "system machine", Subs: []Tool{{Names: "prune reset rm", Does: action.Destroy, Detail: "deletes the containers and data of every project"}}},
		{Names: "stack service", Subs: []Tool{
			{Names: "deploy up create update", Does: action.Publish, Detail: deploys},
			{Names: "rm remove down", Does: action.Destroy, Detail: destroysInfra},
		}},
	}...)},
	{Names: "docker-compose podman-compose", Style: Exact, Options: composeOptions, Subs: composeCommands()},
	{Names: "skopeo", Subs: []Tool{{Names: "copy sync", Run: runSkopeo}, {Names: "delete", Does: action.Destroy, Detail: "deletes an image from a registry"}}},
	{Names: "buildctl", Subs: []Tool{{Names: "build b", Options: "o,output= secret= opt= local= frontend=", Run: runImageBuild}}},
	{Names: "kaniko", Options: "no-push:dry d,destination=", Run: doesIf(action.Publish, pushesImage, "d")},
	{Names: "pack", Run: doesIf(action.Publish, pushesImage, "publish")},
	{Names: "regctl", Subs: []Tool{{Names: "image", Subs: []Tool{{Names: "copy import", Does: action.Publish, Detail: pushesImage}}}}},
	{Names: "crane", Subs: []Tool{{Names: "push copy cp tag", Does: action.Publish, Detail: pushesImage}, {Names: "delete", Does: action.Destroy, Detail: "deletes an image from a registry"}}},
	{Names: "ko", Options: "L,local:dry", Subs: []Tool{{Names: "build publish apply", Run: runKo}}},
}

// dockerCommands returns the commands that also stand after "image", "container"
// and "buildx".
func dockerCommands() []Tool {
	return []Tool{
		{Names: "push", Does: action.Publish, Detail: pushesImage},
		{Names: "build b bud bake", Options: "t,tag= f,file= o,output= build-arg= secret= label= set= iidfile=write print:dry", Run: runImageBuild},
		{Names: "imagetools", Subs: []Tool{{Names: "create", Options: "dry-run:dry", Does: action.Publish, Detail: pushesImage}}},
		{Names: "run create exec", Style: InOrder, Options: runOptions, Run: runInContainer},
		{Names: "cp", Run: runContainerCopy},
		{Names: "ps ls list", Options: "f,filter= n,last= format=", Run: runContainerList},
		{Names: "rm", Run: runContainerRemove},
		{Names: "save export", Options: "o,output=write"},
		{Names: "load", Options: "i,input=read"},
		{Names: "import", Operands: "link"},
	}
}

func composeCommands() []Tool {
	return []Tool{
		{Names: "down", Options: "v,volumes t,timeout= rmi=", Run: doesIf(action.Destroy, deletesVolumes, "v")},
		{Names: "push publish", Does: action.Publish, Detail: pushesImage},
		{Names: "build", Run: doesIf(action.Publish, pushesImage, "push")},
		{Names: "run exec", Style: InOrder, Options: runOptions, Run: runInContainer},
		{Names: "cp", Run: runContainerCopy},
		{Names: "up logs ps restart stop start config pull"},
	}
}

// field returns a key's value in a list such as "type=bind,src=/x".
func field(list string, keys ...string) string {
	for entry := range strings.SplitSeq(list, ",") {
		if key, value, assigned := strings.Cut(entry, "="); slices.Contains(keys, key) {
			if !assigned {
				return "true"
			}
			return value
		}
	}
	return ""
}

func runImageBuild(c Call, a *Args) string {
	pushes := a.On("push")
	for _, output := range a.Values("o") {
		pushes = pushes || field(output, "type") == "registry" || field(output, "push") == "true"
		if strings.Contains(output, "=") {
			output = field(output, "dest")
		}
		a.apply(c, roleKeep, output)
	}
	if pushes && !a.Dry {
		c.Report(action.Publish, pushesImage)
	}
	for _, secret := range a.Values("secret") {
		c.Read(c.expandHome(field(secret, "src", "source")))
	}
	c.connectIfURL(a.Operand(0))
	return action.Unknown
}

// A bindMount shows one of our paths inside a container.
type bindMount struct {
	source, target string
	readOnly       bool
}

func bindMounts(c Call, a *Args) []bindMount {
	var mounts []bindMount
	for _, volume := range a.Values("volume") {
		// A source that is not a path is the name of a volume.
		if parts := strings.Split(volume, ":"); len(parts) > 1 && parts[0] != "" && strings.ContainsAny(parts[0][:1], "/.~") {
			mounts = append(mounts, bindMount{parts[0], parts[1], len(parts) > 2 && field(parts[2], "ro") != ""})
		}
	}
	for _, mount := range a.Values("mount") {
		if field(mount, "type") == "bind" {
			readOnly := field(mount, "readonly", "ro")
			mounts = append(mounts, bindMount{field(mount, "source", "src"), field(mount, "target", "dst", "destination"), readOnly != "" && !isFalse(readOnly)})
		}
	}
	for i := range mounts {
		mounts[i].source = c.Path(c.expandHome(mounts[i].source))
	}
	return mounts
}

// runInContainer reads "IMAGE [COMMAND...]", or the same with a container or a
// service in place of the image.
func runInContainer(c Call, a *Args) string {
	if a.On("privileged") {
		c.Report(action.Privilege, "starts a container with full access to the machine")
	}
	mounts := bindMounts(c, a)
	for _, m := range mounts {
		if c.ReadTree(m.source); !m.readOnly {
			c.Keep(m.source)
		}
	}
	argv := a.From(1)
	if len(argv) > 0 && argv[0] == "--" {
		argv = argv[1:]
	}
	if entrypoint := a.Value("entrypoint"); entrypoint != "" {
		argv = append([]string{entrypoint}, argv...)
	} else if image, _, _ := strings.Cut(baseName(a.Operand(0)), ":"); len(argv) > 0 && lookup(argv[0]) == nil && a.Path[len(a.Path)-1] == "run" && lookup(image) != nil {
		argv = append([]string{image}, argv...) // an image such as hashicorp/terraform starts the tool that it is named for
	}
	if a.Dry || len(argv) == 0 || strings.HasPrefix(argv[0], "-") {
		return c.Filtered()
	}
	c.Dir = cmp.Or(a.Value("workdir"), "/")
	if len(mounts) > 0 && !c.Remote && Knows(argv[0]) {
		inside := c
		inside.Argv, inside.Host = argv, mountedHost{c.Host, mounts}
		Run(inside)
	}
	return c.startElsewhere(argv)
}

// A mountedHost passes on only what a program does to files under bind mounts,
// under the names that they have outside. It follows no nested program.
type mountedHost struct {
	Host
	mounts []bindMount
}

func (h mountedHost) Do(a action.Action) {
	for _, m := range h.mounts {
		rest, under := strings.CutPrefix(a.Path, strings.TrimSuffix(m.target, "/"))
		if a.Path != "" && under && (rest == "" || rest[0] == '/') && (a.Kind == action.Read || !m.readOnly) {
			a.Path = m.source + rest
			h.Host.Do(a)
			return
		}
	}
}

func (mountedHost) Exec(Call) string          { return action.Unknown }
func (mountedHost) Shell(Call, string) string { return action.Unknown }
func (mountedHost) Wrote(string, string)      {}
func (mountedHost) Linked(string, string)     {}
func (mountedHost) MadeDir(string)            {}

// startElsewhere evaluates a program in a container.
func (c Call) startElsewhere(argv []string) string {
	c.Remote = true
	return c.Start(argv)
}

// everyContainer labels the unknown output that lists the containers of every project.
const everyContainer = action.Unknown + "containers" + action.Unknown

func runContainerList(_ Call, a *Args) string {
	if a.Has("f", "n", "l", "latest") || !a.Has("q", "quiet") || a.Path[0] == "image" {
		return action.Unknown
	}
	return everyContainer
}

func runContainerRemove(c Call, a *Args) string {
	if a.Path[0] != "image" && (a.Has("a", "all") || slices.Contains(a.Operands, everyContainer)) {
		c.Report(action.Destroy, "deletes the containers of every project")
	}
	return action.Unknown
}

// runContainerCopy reads "cp FROM TO", of which one is "NAME:PATH".
func runContainerCopy(c Call, a *Args) string {
	if from := a.Operand(0); !inBucket(from) {
		a.apply(c, roleReadTree, from)
	}
	if to := a.Operand(1); !inBucket(to) {
		a.apply(c, roleKeep, to)
	}
	return action.Unknown
}

func runSkopeo(c Call, a *Args) string {
	if strings.HasPrefix(a.Operand(len(a.Operands)-1), "docker://") {
		c.Report(action.Publish, pushesImage)
	}
	return action.Unknown
}

func runKo(c Call, a *Args) string {
	if !a.Dry && !isFalse(a.Value("push")) && !strings.HasSuffix(c.Getenv("KO_DOCKER_REPO"), ".local") {
		c.Report(action.Publish, pushesImage)
	}
	return action.Unknown
}
