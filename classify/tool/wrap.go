package tool

import (
	"strconv"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(wrapperTools) }

// wrapperTools start the command that follows their own options.
var wrapperTools = []Tool{
	{Names: "env genv", Style: InOrder, Run: runEnv, Options: envOptions},
	{Names: "nohup unbuffer eatmydata nocache setsid busybox toybox builtin chronic ifne torsocks proxychains cgexec catchsegv",
		Style: InOrder, Options: "g= sticky", Run: startsFrom(0)},
	{Names: "command", Style: InOrder, Options: "v,V:help", Run: startsFrom(0)},
	{Names: "exec", Style: InOrder, Options: "a=", Run: startsFrom(0)},
	{Names: "time gtime", Style: InOrder, Options: "f,format= o,output=write", Run: startsFrom(0)},
	{Names: "timeout gtimeout", Style: InOrder, Options: "k,kill-after= s,signal=", Run: startsFrom(1)},
	{Names: "nice gnice", Style: InOrder, Options: "n,adjustment=", Run: startsFrom(0)},
	{Names: "ionice", Style: InOrder, Options: "c,class= n,classdata= p,pid,P,pgid,u,uid:help", Run: startsFrom(0)},
	{Names: "chrt", Style: InOrder, Options: "T,sched-runtime= P,sched-period= D,sched-deadline= p,pid:help", Run: startsAfterNumber},
	{Names: "taskset", Style: InOrder, Options: "p,pid:help", Run: startsFrom(1)},
	{Names: "stdbuf gstdbuf", Style: InOrder, Options: "i,input= o,output= e,error=", Run: startsFrom(0)},
	{Names: "prlimit", Style: InOrder, Options: "p,pid= o,output= c=? d=? e=? f=? i=? l=? m=? n=? q=? r=? s=? t=? u=? v=? x=? y=?", Run: startsFrom(0)},
	{Names: "numactl", Style: InOrder, Options: "i,interleave= m,membind= N,cpunodebind= C,physcpubind= p,preferred=", Run: startsFrom(0)},
	{Names: "choom", Style: InOrder, Options: "n,adjust= p,pid=", Run: startsFrom(0)},
	{Names: "cpulimit", Style: InOrder, Options: "l,limit= p,pid= e,exe= c,cpu=", Run: startsFrom(0)},
	{Names: "caffeinate", Style: InOrder, Options: "t= w=", Run: startsFrom(0)},
	{Names: "arch", Style: InOrder | SingleDash | Exact, Options: "arch= d= e=", Run: startsFrom(0)},
	{Names: "setarch", Style: Raw, Run: runSetarch},
	{Names: "faketime", Style: InOrder, Options: "p= date-prog=", Run: startsFrom(1)},
	{Names: "fakeroot", Style: InOrder, Options: "l,lib= faked= i=read s=write b,fd-base=", Run: startsOrShell(0)},
	{Names: "rlwrap", Style: InOrder, Options: "b= C= D= e= f= g= H=keep l=keep M= O= P= q= s= S= t= w= z=", Run: startsFrom(0)},
	{Names: "tini dumb-init", Style: InOrder, Options: "p= e= r,rewrite=", Run: startsFrom(0)},
	{Names: "retry", Style: InOrder, Options: "t,times= d,delay= m,message= u,until= w,while=", Run: startsFrom(0)},
	{Names: "sshpass", Style: InOrder, Options: "p= f=read d= P=", Run: startsFrom(0)},
	{Names: "ssh-agent", Style: InOrder, Options: "a= E= O= P= t=", Run: startsFrom(0)},
	{Names: "dbus-run-session dbus-launch", Style: InOrder, Options: "config-file= dbus-daemon=", Run: startsFrom(0)},
	{Names: "xvfb-run", Style: InOrder, Run: startsFrom(0),
		Options: "e,error-file=keep f,auth-file= n,server-num= p,xauth-protocol= s,server-args= w,wait="},
	{Names: "systemd-inhibit", Style: InOrder, Options: "what= who= why= mode=", Run: startsFrom(0)},
	{Names: "sandbox-exec", Style: InOrder, Options: "f=read n= p= D=", Run: startsFrom(0)},
	{Names: "firejail", Style: InOrder | Exact, Run: startsOrShell(0)},
	{Names: "bwrap", Style: InOrder | Exact, Run: startsFrom(0),
		Options: `bind,ro-bind,dev-bind,bind-try,ro-bind-try,dev-bind-try,symlink,setenv,file,bind-data,ro-bind-data,chmod==
			proc,dev,tmpfs,mqueue,dir,unsetenv,uid,gid,hostname,lock-file,sync-fd,remount-ro,seccomp,perms,size,cap-add,cap-drop,args,argv0= chdir=dir`},
	{Names: "unshare", Style: InOrder, Run: startsOrShell(0),
		Options: "R,root= w,wd=dir S,setuid= G,setgid= propagation= setgroups= map-user= map-group= map-users= map-groups= monotonic= boottime="},
	{Names: "strace ltrace", Style: InOrder, Run: runTracer,
		Options: "a= b= e= E,env= I= o,output= O= p,attach= P,trace-path= s,string-limit= S= u,user= U= X= l= n= x=?"},
	{Names: "valgrind", Style: InOrder | Exact, Options: "log-file=?write xml-file=?write", Run: startsFrom(0)},
	{Names: "flock", Style: InOrder, Options: "w,wait,timeout= E,conflict-exit-code= c,command=shell", Run: runFlock},
	{Names: "watch", Style: InOrder, Options: "n,interval= d,differences=? q,equexit= x,exec", Run: runWatch},
	{Names: "entr", Style: InOrder, Options: "s", Run: runEntr},
	{Names: "watchexec", Style: InOrder | Exact, Run: startsAsText,
		Options: "w,watch= e,exts= f,filter= i,ignore= d,debounce= s,signal= E,env= o,on-busy-update= shell= workdir=dir"},
	{Names: "hyperfine", Style: Exact, Operands: "shell...",
		Options: `w,warmup= m,min-runs= M,max-runs= r,runs= s,setup=shell p,prepare=shell c,cleanup=shell conclude=shell S,shell=
			L,parameter-list== D,parameter-step-size= n,command-name= u,time-unit= style= sort= input=read output=
			export-json=write export-csv=write export-markdown=write export-asciidoc=write`},
	{Names: "script", Run: runRecorder,
		Options: "c,command= a,append E,echo= m,logging-format= o,output-limit= B,log-io=write I,log-in=write O,log-out=write T,log-timing=write t,timing=?"},
	{Names: "at batch", Options: "f= q= t= l,c,r,d:help", Run: runAt},
}

// startsFrom returns the Run of a wrapper whose command follows n operands.
func startsFrom(n int) func(Call, *Args) string {
	return func(c Call, a *Args) string { return c.startWrapped(a.From(n)) }
}

// startWrapped starts a command that may still have "--" before it.
func (c Call) startWrapped(argv []string) string {
	if len(argv) > 0 && argv[0] == "--" {
		argv = argv[1:]
	}
	if len(argv) == 0 {
		return action.Unknown
	}
	return c.Start(argv)
}

// startsOrShell is startsFrom for a wrapper that starts a shell by default.
func startsOrShell(n int) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		if len(a.From(n)) == 0 {
			return c.Start([]string{"sh"})
		}
		return c.startWrapped(a.From(n))
	}
}

// startsAsText joins the operands and gives them to a shell.
func startsAsText(c Call, a *Args) string { return c.Host.Shell(c, strings.Join(a.Operands, " ")) }

func startsAfterNumber(c Call, a *Args) string {
	if _, err := strconv.Atoi(a.Operand(0)); err == nil {
		return c.startWrapped(a.From(1))
	}
	return c.startWrapped(a.Operands)
}

func runSetarch(c Call, a *Args) string {
	words := a.From(1)
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		words = words[1:]
	}
	return c.startWrapped(words)
}

func runTracer(c Call, a *Args) string {
	if log := a.Value("o"); strings.IndexAny(log, "|!") == 0 {
		c.Host.Shell(c, log[1:])
	} else {
		c.Write(log)
	}
	c, _ = c.withAssignments(a.Values("E"))
	return c.startWrapped(a.Operands)
}

func runFlock(c Call, a *Args) string {
	if len(a.Operands) > 1 && !c.IsDir(a.Operand(0)) {
		if _, exists := c.Host.Stat(c.Path(a.Operand(0))); !exists {
			c.Keep(a.Operand(0))
		}
	}
	if a.Operand(1) == "-c" || a.Operand(1) == "--command" {
		return c.Host.Shell(c, a.Operand(2))
	}
	return c.startWrapped(a.From(1))
}

func runWatch(c Call, a *Args) string {
	if a.Has("x") {
		return c.startWrapped(a.Operands)
	}
	return startsAsText(c, a)
}

func runEntr(c Call, a *Args) string {
	if a.Has("s") {
		return startsAsText(c, a)
	}
	return c.startWrapped(a.Operands)
}

// runRecorder handles util-linux's "script -c TEXT FILE" and BSD's "script FILE COMMAND".
func runRecorder(c Call, a *Args) string {
	if text, ok := a.Lookup("c"); ok {
		c.OnFile(a.Operand(0), action.Action{Kind: action.Write, Keeps: a.Has("a")})
		return c.Host.Shell(c, text)
	}
	bsd := bsdScriptOptions(c.Argv[1:])
	c.OnFile(bsd.Operand(0), action.Action{Kind: action.Write, Keeps: a.Has("a")})
	return startsOrShell(1)(c, bsd)
}

var bsdScriptOptions = Options("t= T=", InOrder)

func runAt(c Call, a *Args) string {
	c.Report(action.Privilege, "schedules a job that outlives the session")
	if file, ok := a.Lookup("f"); ok {
		return c.Start([]string{"sh", file})
	}
	return c.Start([]string{"sh"})
}
