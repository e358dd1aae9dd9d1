
# Git LFS adds its hook by itself on first use, but not where ours is in its place.
# Without it, a push would leave the large files behind.
if [ -x "$next" ]; then
	:
elif [ -d "$common/lfs/objects" ] && [ "$hooks" != /dev/null ] && command -v git-lfs >/dev/null; then
	next=lfs
	lfs() { git lfs pre-push "$@"; }
else
	exec "$shim" git-hook "$name" "$common" "$@" >/dev/null
fi
# The guard goes first, since the owner's hook may upload. It hands stdin back.
refs=$("$shim" git-hook "$name" "$common" "$@") || exit
if [ -n "$refs" ]; then
	"$next" "$@" <<-END
		$refs
	END
else
	"$next" "$@" </dev/null
fi
exit
