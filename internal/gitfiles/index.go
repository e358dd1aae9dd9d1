package gitfiles

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
)

// The layout of an entry of the index, from gitformat-index(5).
const (
	indexHeader = 12
	modeAt      = 24
	sizeAt      = 36
	idAt        = 40
	flagsAt     = idAt + sha1.Size
	nameAt      = flagsAt + 2

	nameLength = 0x0fff
	// Any of these marks a conflict, or an entry that git treats specially.
	stage, extended, assumeValid = 0x3000, 0x4000, 0x8000
)

// maxHashed is the largest file that is compared here rather than by git.
const maxHashed = 1 << 20

// Edited returns those of files, given as git prints them, that differ from their
// version in the index. It applies no filter, so it may name a file that git
// calls clean, but never the reverse.
//
// It gives false unless all are plain tracked files in an index of version 2 or
// 3 with SHA-1 ids, which is git's default.
func Edited(gitDir, root string, files []string) (edited []string, ok bool) {
	index := readFile(gitDir+"/index", 1<<30)
	if len(index) < indexHeader || string(index[:7]) != "DIRC\x00\x00\x00" || index[7] != 2 && index[7] != 3 {
		return nil, false
	}
	wanted := map[string]bool{}
	for _, file := range files {
		wanted[file] = true
	}
	count, rest := binary.BigEndian.Uint32(index[8:]), index[indexHeader:]
	for ; count > 0 && len(wanted) > 0; count-- {
		var entry, name []byte
		if entry, name, rest = cutEntry(rest); entry == nil {
			return nil, false
		}
		if !wanted[string(name)] {
			continue
		}
		delete(wanted, string(name))
		same, ok := matchesEntry(root+"/"+string(name), entry)
		if !ok {
			return nil, false
		}
		if !same {
			edited = append(edited, string(name))
		}
	}
	return edited, len(wanted) == 0
}

// cutEntry takes the first entry off data. It gives nil for one that does not
// add up, as with longer ids.
func cutEntry(data []byte) (entry, name, rest []byte) {
	if len(data) < nameAt+2 {
		return nil, nil, nil
	}
	flags, start := binary.BigEndian.Uint16(data[flagsAt:]), nameAt
	if flags&extended != 0 {
		start += 2
	}
	end := start + int(flags&nameLength)
	next := (end + 8) &^ 7 // NULs pad it to a multiple of eight
	if next > len(data) || data[end] != 0 {
		return nil, nil, nil
	}
	return data[:start], data[start:end], data[next:]
}

// matchesEntry compares a file's mode and bytes with an entry.
func matchesEntry(file string, entry []byte) (same, ok bool) {
	const regular, executable = 0o100000, 0o100
	mode := binary.BigEndian.Uint32(entry[modeAt:])
	info, err := os.Lstat(file)
	switch {
	case err != nil || !info.Mode().IsRegular() || mode&^0o777 != regular,
		binary.BigEndian.Uint16(entry[flagsAt:])&(stage|extended|assumeValid) != 0:
		return false, false
	case info.Mode()&executable != fs.FileMode(mode)&executable:
		return false, true
	case info.Size() > maxHashed:
		// Git records the size 0 for a file that it has not looked at yet.
		size := binary.BigEndian.Uint32(entry[sizeAt:])
		return false, size != 0 && size != uint32(info.Size())
	}
	content := readFile(file, maxHashed)
	id := sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...))
	return bytes.Equal(id[:], entry[idAt:flagsAt]) && int64(len(content)) == info.Size(), true
}
