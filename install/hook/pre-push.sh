
# Git LFS adds its hook by itself on first use, but not where ours is in its place.
# Without it, a push would leave the large files behind.
if [ -x "$ar_next" ]; then
	:
elif [ -d "$ar_common/lfs/objects" ] && [ "$ar_hooks" != /dev/null ] && command -v git-lfs >/dev/null; then
	ar_next=lfs
	lfs() { git lfs pre-push "$@"; }
else
	exec "$ar_shim" git-hook "$ar_name" "$ar_common" "$@" >/dev/null
fi
# The guard goes first, since the owner's hook may upload. It hands stdin back.
ar_refs=$("$ar_shim" git-hook "$ar_name" "$ar_common" "$@") || exit
if [ -n "$ar_refs" ]; then
	"$ar_next" "$@" <<-END
		$ar_refs
	END
else
	"$ar_next" "$@" </dev/null
fi
exit
