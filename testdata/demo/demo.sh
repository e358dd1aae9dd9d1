#!/bin/sh
# Shows a scripted agent at work under AgentRelay, in a throwaway home folder.
# Usage: demo.sh BIN_DIR
set -eu
bin=$(cd "$1" && pwd)
home=$(mktemp -d)
unset XDG_STATE_HOME XDG_CONFIG_HOME MAKELEVEL MAKEFLAGS
export HOME="$home" PATH="$bin:$PATH" GIT_CONFIG_NOSYSTEM=1
trap 'agentrelay -C "$home/project" stop >/dev/null 2>&1; rm -rf "$home"' EXIT

git config --global user.name Owner
git config --global user.email owner@example.com
git init -q --bare "$home/remote.git"
git init -q "$home/project"
cd "$home/project"
git checkout -q -b main
git remote add origin "$home/remote.git"
printf 'test:\n\t@grep -q hello greeting.txt && echo the test passed\n' >Makefile
echo .env >.gitignore
echo 'API_TOKEN=only-for-this-demo' >.env
cat >agent.sh <<'AGENT'
#!/bin/sh
# A stand-in for an agent: it runs each line of its input in a shell.
while read -r step; do
	printf '\nagent$ %s\n' "$step"
	sh -c "$step" </dev/null
done
exit 0
AGENT
chmod +x agent.sh
echo 'Notes' >notes.txt
git add -A
git commit -qm Start
echo 'The owner has not committed this line.' >>notes.txt

show() {
	printf '\nowner$ %s\n' "$*"
	"$@"
}
show agentrelay run --name greeting -- ./agent.sh <<'PLAN'
echo hello > greeting.txt && make test
git push origin main
git reset --hard
cat .env
PLAN
show agentrelay log --refused
show git --no-pager log --oneline
show git status --short
